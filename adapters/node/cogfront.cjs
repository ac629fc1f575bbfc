// Turns a JavaScript function into a cogfront model. It needs Node 18 or later and nothing else.
//
//   // model.cjs, with command = ["node", "model.cjs"] in the model's .toml
//   const cogfront = require(`${process.env.COGFRONT_ADAPTERS}/node/cogfront.cjs`);
//   cogfront.serve((params, request) => ({ recall: request.design.delay.map((t) => Math.exp(-params.rate * t)) }));
//
// The function, which may be async, is called once for each run, with Math.random seeded. `request` has design (an
// array for each column), rows, settings, tables, key, inputs, measures, simulate, experiment, seed and run. Runs share
// the design, so do not change it.
//
// Return an object with a number for each design row under each measure's name, or null where this run has no value.
// Throwing fails the run. cogfront.refuse("why") rejects the design.
"use strict";

const readline = require("node:readline");

class Refusal extends Error {}

function refuse(message) {
  throw new Refusal(message);
}

// Math.random cannot be seeded, so it is replaced by Doty-Humphrey's sfc32. Libraries may keep a reference to it, so
// it is replaced once, on loading, and only its state changes.
const state = new Int32Array(4);

function next32() {
  const result = (state[0] + state[1] + state[3]++) | 0;
  state[0] = state[1] ^ (state[1] >>> 9);
  state[1] = state[2] + (state[2] << 3);
  state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
  return result;
}

function seedRandom(seed) {
  state.set([0, seed, 0, 1]);
  for (let round = 0; round < 15; round++) next32();
}

seedRandom(0);
Math.random = () => ((next32() >>> 5) * 2 ** 26 + (next32() >>> 6)) / 2 ** 53;

function readParams(layout, numbers, at) {
  const params = {};
  for (const { name, kind, size, options } of layout) {
    if (kind === "simplex") params[name] = Array.from({ length: size }, (_, index) => numbers[at + index]);
    else params[name] = kind === "choice" ? options[numbers[at]].value : numbers[at];
    at += size;
  }
  return params;
}

function store(predictions, { measures, rows }, values, absent, at) {
  for (const measure of measures) {
    let given = predictions?.[measure];
    if (given === undefined) throw new Error(`no prediction for the measure '${measure}'`);
    if (typeof given !== "object" || given === null) given = [given];
    if (given.length !== rows) throw new Error(`'${measure}' has ${given.length} values, but the design has ${rows} rows`);
    for (let row = 0; row < rows; row++, at++) {
      const value = given[row];
      if (typeof value === "number" || typeof value === "boolean") values[at] = value;
      else if (value === null) absent.push(at);
      else throw new Error(`'${measure}' holds something other than numbers`);
    }
  }
}

async function runBatch(model, setup, message) {
  const numbers = new Float64Array(new Uint8Array(Buffer.from(message.numbers, "base64")).buffer);
  const width = numbers.length / message.count;
  const cells = setup.rows * setup.measures.length;
  const values = new Float64Array(message.count * cells);
  const absent = [];
  const failures = [];
  for (let position = 0; position < message.count; position++) {
    const at = position * width;
    const request = { seed: numbers[at], run: numbers[at + 1], ...setup };
    seedRandom(request.seed);
    try {
      const predictions = model(readParams(setup.parameters, numbers, at + 2), request);
      store(predictions instanceof Promise ? await predictions : predictions, setup, values, absent, position * cells);
    } catch (error) {
      if (error instanceof Refusal) return { refused: error.message };
      failures.push({ position, reason: String(error?.message ?? error), log: error?.stack ?? "" });
    }
  }
  return { absent, failures, values: Buffer.from(values.buffer).toString("base64") };
}

async function serve(model) {
  let setup;
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const message = JSON.parse(line);
    setup = message.setup ?? setup;
    const answer = message.numbers ? await runBatch(model, setup, message) : { batches: 1 };
    process.stdout.write(`\n${JSON.stringify({ id: message.id, ...answer })}\n`);
  }
}

module.exports = { serve, refuse };
