# A lab's model as a gRPC FitnessService. Any image that serves one on 127.0.0.1:50051 will do in its place.
ARG BASE=registry.example.org/cogfront:0.1.0
FROM ${BASE}

# Install what the model needs here, between `USER 0` and `USER 10001:10001`.

COPY --chown=10001:10001 model /model
USER 10001:10001
CMD ["serve", "/model/model.py"]
