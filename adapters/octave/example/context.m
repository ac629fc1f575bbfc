function predictions = context(params, request)
% The context model (Medin & Schaffer 1978). Replace this with your own function.
  design = request.design;
  items = [design.a0, design.a1, design.a2, design.a3];
  distance = 0;
  for k = 1:4
    distance = distance + params.w(k) * abs(items(:, k) - items(:, k)');
  end
  similarity = exp(-params.c * distance);
  to_a = similarity * strcmp(design.category, 'A');
  to_b = similarity * strcmp(design.category, 'B');
  predictions.p_a = params.guess / 2 + (1 - params.guess) * to_a ./ (to_a + to_b);
end
