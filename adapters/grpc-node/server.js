// The context model (Medin & Schaffer 1978) as a native FitnessService. It uses nothing of cogfront's but the .proto.
//
//   npm ci
//   node server.js ../../proto/cogfront_proto/v1/fitness.proto 127.0.0.1:50051
//
// A study then says model = "grpc://127.0.0.1:50051".
"use strict";

const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");
const { HealthImplementation } = require("grpc-health-check");

const VERSION = "1";

function readDesign(experiment) {
  const design = JSON.parse(experiment.designJson);
  const names = Object.keys(design).filter((name) => name !== "category" && !experiment.key.includes(name));
  const attributes = names.map((name) => design[name]);
  const labelled = ["A", "B"].every((label) => design.category?.includes(label));
  if (!labelled || !attributes.length || !attributes.flat().every(Number.isFinite)) {
    const details = "the design needs a 'category' column with A and B in it, and attribute columns of numbers";
    throw Object.assign(new Error(details), { code: grpc.status.INVALID_ARGUMENT, details });
  }
  return { attributes, categories: design.category };
}

function probabilityOfA({ attributes, categories }, item, w, c, guess) {
  const summed = { A: 0, B: 0 };
  categories.forEach((category, example) => {
    const distance = attributes.reduce((sum, x, k) => sum + w[k] * Math.abs(x[item] - x[example]), 0);
    if (category in summed) summed[category] += Math.exp(-c * distance);
  });
  return guess / 2 + ((1 - guess) * summed.A) / (summed.A + summed.B);
}

function describe({ experiment }) {
  return {
    name: "context-node",
    version: VERSION,
    parameters: [
      { name: "w", simplex: { size: experiment ? readDesign(experiment).attributes.length : 0 } },
      { name: "c", number: { min: 0, max: 20, lowerLimit: 0 } },
      { name: "guess", number: { min: 0, max: 1, lowerLimit: 0, upperLimit: 1 } },
    ],
    measures: [{ name: "p_a", kind: "MEASURE_KIND_MEAN" }],
    stochastic: false,
  };
}

function evaluate({ experiment, genotypes, runs, measures, parameters }) {
  const design = readDesign(experiment);
  const { w, c, guess } = Object.fromEntries(parameters.map(({ name, values }) => [name, values]));
  const [rows, size] = [design.categories.length, design.attributes.length];
  const values = Buffer.alloc(8 * genotypes * runs * measures.length * rows);
  let offset = 0;
  for (let g = 0; g < genotypes; g++) {
    const weights = w.slice(g * size, (g + 1) * size);
    const predicted = design.categories.map((_, item) => probabilityOfA(design, item, weights, c[g], guess[g]));
    for (let copy = 0; copy < runs * measures.length; copy++) {
      for (const value of predicted) offset = values.writeDoubleLE(value, offset);
    }
  }
  return { modelVersion: VERSION, values };
}

const unary = (answer) => (call, done) => {
  try {
    done(null, answer(call.request));
  } catch (error) {
    done(error);
  }
};

const [protoFile, address = "127.0.0.1:50051"] = process.argv.slice(2);
const { FitnessService } = grpc.loadPackageDefinition(protoLoader.loadSync(protoFile, { defaults: true })).cogfront.v1;
const server = new grpc.Server({ "grpc.max_receive_message_length": 2 ** 30, "grpc.max_send_message_length": 2 ** 30 });
server.addService(FitnessService.service, { describe: unary(describe), evaluate: unary(evaluate) });
// This formula returns at once. A slow model belongs in a worker thread, so that health checks are still answered.
new HealthImplementation({ "": "SERVING", "cogfront.v1.FitnessService": "SERVING" }).addToServer(server);
server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(`listening on port ${port}`);
});
