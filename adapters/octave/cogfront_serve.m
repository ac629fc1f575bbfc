function cogfront_serve(model)
% Turns an Octave (7 or later) or MATLAB function into a cogfront model.
%
%   % serve.m, with command = ["octave", "--no-gui", "--quiet", "--no-history", "serve.m"] in the model's .toml
%   addpath(fullfile(getenv('COGFRONT_ADAPTERS'), 'octave'));
%   cogfront_serve(@(params, request) struct('recall', exp(-params.rate * request.design.delay)));
%
% The function is called once for each run, with the generators seeded if the model is stochastic. `params` is a
% struct, in which a simplex is a column. `request` has design (a struct of columns), settings, tables, key, inputs,
% measures, simulate, experiment, seed and run. A name that cannot be a field is changed: a-b becomes a_b.
%
% Return a struct with a number for each design row under each measure's name. Where a run has no value, give NA in
% Octave, or a cell array with [] there. error('why') fails the run. error('cogfront:refuse', 'why') rejects the design.
  requests = fopen('/dev/stdin', 'r');
  while true
    line = fscanf(requests, ' %[^\n]', 1);  % fgetl would wait for the line after
    if isempty(line), break; end
    message = jsondecode(line);
    if isfield(message, 'setup')
      setup = message.setup;
      fields = matlab.lang.makeValidName(setup.measures);
      names = cell(0, 1);
      if ~isempty(setup.parameters), names = matlab.lang.makeValidName({setup.parameters.name}); end
    end
    keys = '"batches":1';
    if isfield(message, 'numbers')
      numbers = reshape(typecast(matlab.net.base64decode(message.numbers), 'double'), [], message.count);
      keys = run_batch(model, setup, fields, read_params(setup.parameters, names, numbers), numbers);
    end
    fprintf('\n{"id":%d,%s}\n', message.id, keys);
    if in_octave(), fflush(stdout); end
  end
end

function yes = in_octave()
  yes = exist('OCTAVE_VERSION', 'builtin') > 0;
end

function params = read_params(layout, names, numbers)
  values = cell(numel(layout), size(numbers, 2));
  at = 3;
  for index = 1:numel(layout)
    entry = layout(index);
    if strcmp(entry.kind, 'choice')
      options = {entry.options.value};
      values(index, :) = options(numbers(at, :) + 1);
    else
      values(index, :) = num2cell(numbers(at:at + entry.size - 1, :), 1);
    end
    at = at + entry.size;
  end
  params = cell2struct(values, names, 1);
end

function keys = run_batch(model, request, fields, params, numbers)
  count = size(numbers, 2);
  predictions = cell(1, count);
  reasons = cell(1, count);
  logs = repmat({''}, 1, count);
  octave = in_octave();
  stochastic = request.stochastic;
  for position = 1:count
    request.seed = numbers(1, position);
    request.run = numbers(2, position);
    if stochastic  % seeding takes longer than many a formula
      seed = request.seed;
      if octave  % each distribution has a generator of its own
        rand('state', [seed 1]); randn('state', [seed 2]); rande('state', [seed 3]);
        randg('state', [seed 4]); randp('state', [seed 5]);
      else
        rng(seed, 'twister');
      end
    end
    try
      predictions{position} = model(params(position), request);
    catch problem
      if strcmp(problem.identifier, 'cogfront:refuse')
        keys = ['"refused":' jsonencode(problem.message)];
        return
      end
      reasons{position} = problem.message;
      if ~isempty(problem.stack)
        logs{position} = sprintf('in %s, line %d', problem.stack(1).name, problem.stack(1).line);
      end
    end
  end
  [values, absent, reasons] = gather(predictions, reasons, request, fields);
  failed = find(~cellfun('isempty', reasons));
  failures = num2cell(struct('position', num2cell(failed - 1), 'reason', reasons(failed), 'log', logs(failed)));
  places = sprintf('%d,', find(absent) - 1);
  keys = ['"absent":[' places(1:end - 1) '],"failures":' jsonencode(failures) ...
          ',"values":"' matlab.net.base64encode(typecast(values(:)', 'uint8')) '"'];
end

function [values, absent, reasons] = gather(predictions, reasons, request, fields)
% Whole-batch operations, because every statement that is run for each run costs microseconds.
  count = numel(predictions);
  values = zeros(request.rows, numel(fields), count);
  absent = false(size(values));
  structs = cellfun('isclass', predictions, 'struct') & cellfun('prodofsize', predictions) == 1;
  reasons(~structs & cellfun('isempty', reasons)) = {'the predictions are not one struct of values by measure name'};
  for index = 1:numel(fields)
    given = field_of_each(predictions, structs, fields{index});
    plain = cellfun('isclass', given, 'double') & cellfun('isreal', given) & cellfun('prodofsize', given) == request.rows;
    columns = plain & cellfun('size', given, 1) == request.rows;
    rows = plain & ~columns & cellfun('size', given, 2) == request.rows;
    values(:, index, columns) = reshape([given{columns}], request.rows, 1, []);
    values(:, index, rows) = reshape([given{rows}], request.rows, 1, []);
    for position = find(structs & ~columns & ~rows)
      try
        [values(:, index, position), absent(:, index, position)] = convert(given{position}, request, index);
      catch problem
        reasons{position} = problem.message;
      end
    end
  end
  if in_octave(), absent = absent | isna(values); end
end

function given = field_of_each(predictions, structs, field)
  given = cell(size(predictions));
  try
    together = [predictions{structs}];
    given(structs) = {together.(field)};
  catch  % they do not all have the same fields
    for position = find(structs)
      if isfield(predictions{position}, field), given{position} = predictions{position}.(field); end
    end
  end
end

function [values, absent] = convert(given, request, index)
  measure = request.measures{index};
  if isempty(given), error('no prediction for the measure ''%s''', measure); end
  if numel(given) ~= request.rows
    error('''%s'' has %d values, but the design has %d rows', measure, numel(given), request.rows);
  end
  if ~isvector(given), error('''%s'' is not a flat list of numbers', measure); end
  absent = false(size(given));
  if iscell(given)
    absent = cellfun('isempty', given);
    given(absent) = {0};
    if all(cellfun(@(value) isscalar(value) && ~ischar(value), given)), given = cellfun(@double, given); end
  end
  if ~(isnumeric(given) || islogical(given)) || ~isreal(given)
    error('''%s'' holds something other than numbers', measure);
  end
  values = double(given);
end
