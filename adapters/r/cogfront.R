# Turns an R function into a cogfront model. It needs the jsonlite package.
#
#   # model.R, with command = ["Rscript", "model.R"] in the model's .toml
#   source(file.path(Sys.getenv("COGFRONT_ADAPTERS"), "r", "cogfront.R"))
#   cogfront_serve(function(params, request) list(recall = exp(-params$rate * request$design$delay)))
#
# The function is called once for each run, after set.seed(). `params` is a named list. `request` has design (a data
# frame), settings, tables (of data frames), key, inputs, measures, simulate, experiment, seed and run.
#
# Return a list or data frame with a number for each design row under each measure's name, or NA where this run has no
# value. stop("why") fails the run. cogfront_refuse("why") rejects the design.

cogfront_refuse <- function(...) stop(errorCondition(paste0(...), class = "cogfront_refusal"))

cogfront_serve <- local({
  read_setup <- function(setup) {
    frame <- function(columns) as.data.frame(columns, optional = TRUE, stringsAsFactors = FALSE)
    setup$design <- frame(setup$design)
    setup$tables <- lapply(setup$tables, frame)
    for (name in c("key", "inputs", "measures")) setup[[name]] <- as.character(setup[[name]])
    setup
  }

  # `numbers` has a column for each run. The result has a list of parameters for each run.
  read_params <- function(layout, numbers) {
    by_run <- matrix(list(), length(layout), ncol(numbers), dimnames = list(vapply(layout, `[[`, "", "name"), NULL))
    at <- 3
    for (index in seq_along(layout)) {
      entry <- layout[[index]]
      values <- numbers[at:(at + entry$size - 1), , drop = FALSE]
      by_run[index, ] <- switch(entry$kind,
        choice = lapply(entry$options, `[[`, "value")[values + 1],
        simplex = split(values, col(values)),
        as.list(values)
      )
      at <- at + entry$size
    }
    by_run
  }

  complain <- function(given, measure, rows) {
    if (is.null(given)) stop(sprintf("no prediction for the measure '%s'", measure))
    if (length(given) == rows) stop(sprintf("'%s' holds something other than numbers", measure))
    stop(sprintf("'%s' has %d values, but the design has %d rows", measure, length(given), rows))
  }

  run_batch <- function(model, request, count, numbers) {
    numbers <- matrix(readBin(numbers, "double", length(numbers) / 8, endian = "little"), ncol = count)
    params <- read_params(request$parameters, numbers)
    measures <- request$measures
    rows <- request$rows
    values <- rep(list(numeric(rows)), count * length(measures))
    failures <- list()
    position <- 0L
    # One handler serves many runs, since setting one up takes longer than a quick model does.
    while (position < count) {
      tryCatch(
        while (position < count) {
          at <- position * length(measures)
          position <- position + 1L
          set.seed(request$seed <- numbers[1L, position])
          request$run <- numbers[2L, position]
          predictions <- model(params[, position], request)
          if (!is.list(predictions)) stop("the predictions are not a list of values by measure name")
          for (measure in measures) {
            given <- predictions[[measure]]
            if (length(given) != rows || !(is.numeric(given) || is.logical(given))) complain(given, measure, rows)
            values[[at <- at + 1L]] <- given
          }
        },
        error = function(error) {
          if (inherits(error, "cogfront_refusal")) stop(error)
          failure <- list(position = position - 1L, reason = conditionMessage(error), log = as.character(error))
          failures[[length(failures) + 1L]] <<- failure
        }
      )
    }
    values <- as.double(unlist(values, use.names = FALSE))
    absent <- which(is.na(values) & !is.nan(values)) - 1L
    sprintf(
      '"absent":[%s],"failures":%s,"values":"%s"',
      paste(absent, collapse = ","),
      if (length(failures)) jsonlite::toJSON(failures, auto_unbox = TRUE) else "[]",
      gsub("\n", "", jsonlite::base64_enc(writeBin(values, raw(), endian = "little")), fixed = TRUE, useBytes = TRUE)
    )
  }

  function(model) {
    force(model)
    loadNamespace("jsonlite")
    options(warn = max(1, getOption("warn"))) # or warnings would wait until R exits
    input <- file("stdin", "r")
    output <- file("/dev/stdout", "w", raw = TRUE) # a sink() cannot divert this
    while (length(line <- readLines(input, 1))) {
      message <- jsonlite::parse_json(line, simplifyVector = TRUE, simplifyDataFrame = FALSE)
      if (!is.null(message$setup)) setup <- read_setup(message$setup)
      keys <- if (is.null(message$numbers)) {
        '"batches":1'
      } else {
        tryCatch(
          run_batch(model, setup, message$count, jsonlite::base64_dec(message$numbers)),
          cogfront_refusal = function(refusal) paste0('"refused":', jsonlite::toJSON(conditionMessage(refusal)))
        )
      }
      flush(stdout())
      writeLines(c("", paste0('{"id":', message$id, ",", keys, "}")), output, useBytes = TRUE)
      flush(output)
    }
  }
})
