# The context model (Medin & Schaffer 1978). Replace `context` with your own function.
source(file.path(Sys.getenv("COGFRONT_ADAPTERS"), "r", "cogfront.R"))

context <- function(params, request) {
  design <- request$design
  items <- as.matrix(design[c("a0", "a1", "a2", "a3")])
  similarity <- exp(-params$c * as.matrix(dist(items %*% diag(params$w), method = "manhattan")))
  to_a <- similarity %*% (design$category %in% "A")
  to_b <- similarity %*% (design$category %in% "B")
  list(p_a = params$guess / 2 + (1 - params$guess) * to_a / (to_a + to_b))
}

cogfront_serve(context)
