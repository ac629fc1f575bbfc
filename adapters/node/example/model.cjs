// The context model (Medin & Schaffer 1978). Replace `context` with your own function.
const cogfront = require(`${process.env.COGFRONT_ADAPTERS}/node/cogfront.cjs`);

function context({ w, c, guess }, { design }) {
  const attributes = [design.a0, design.a1, design.a2, design.a3];
  const distance = (i, j) => attributes.reduce((sum, x, k) => sum + w[k] * Math.abs(x[i] - x[j]), 0);
  const similarity = (i, label) =>
    design.category.reduce((sum, category, j) => sum + (category === label ? Math.exp(-c * distance(i, j)) : 0), 0);
  const p_a = design.category.map((_, i) => {
    const [toA, toB] = [similarity(i, "A"), similarity(i, "B")];
    return guess / 2 + ((1 - guess) * toA) / (toA + toB);
  });
  return { p_a };
}

cogfront.serve(context);
