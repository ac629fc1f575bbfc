"""A worker written from service.proto alone, which a test drives message by message."""

import asyncio
import contextlib
import secrets

import nats

from cogfront_adapter.perform import perform
from cogfront_adapter.slot import Slots, Source
from cogfront_proto.v1 import service_pb2 as pb


class ByHand:
    def __init__(self, broker, lab, model, version="1"):
        self.subject, self.version, self.id = f"cogfront.lab.{lab}.{model}", version, secrets.token_hex(4)
        self.errors, self.received = [], []
        self._runner = asyncio.Runner()
        self.run, self._slots = self._runner.run, Slots()
        self.client = self.run(nats.connect(**broker.connect_options(), error_cb=self._note, allow_reconnect=False))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._slots.close()
        with contextlib.suppress(OSError):
            self.run(self.client.close())
        self._runner.close()

    async def _note(self, error):
        self.errors.append(str(error))

    def publish(self, subject, data=b"", reply=""):
        self.run(self.client.publish(subject, data, reply))
        self.settle()

    def subscribe(self, subject):
        async def keep(message):
            self.received.append(message)

        self.run(self.client.subscribe(subject, cb=keep))
        self.settle()

    def settle(self):
        """nats-py can send a ping ahead of what it has buffered, so one flush is not enough."""
        for _ in range(2):
            self.run(self.client.flush(30))

    def request(self, request):
        return pb.Reply.FromString(self.run(self.client.request(self.subject, request.SerializeToString(), 30)).data)

    def question(self, **kind):
        data = pb.WorkerMessage(worker=self.id, version=self.version, **kind).SerializeToString()
        return pb.Request(call=secrets.token_hex(4), size=len(data), data=data)

    def call(self, **kind):
        reply = self.request(request := self.question(**kind))
        while reply.state == pb.REPLY_STATE_CONTINUE:
            reply = self.request(pb.Request(call=request.call, reading=True))
        assert reply.state == pb.REPLY_STATE_ANSWER, reply
        return pb.WorkerAnswer.FromString(reply.data)

    def heartbeat(self, *held):
        return self.call(heartbeat=pb.Heartbeat(slots=1, held=held))

    def pull(self, subject):
        ask = self.client.request(subject, b'{"batch":1,"expires":100000000}', 30, old_style=True)
        if not (message := self.run(ask)).data:
            return None
        self.publish(message.reply)
        return pb.Assignment.FromString(message.data)

    def take(self):
        """The next assignment, whole and started."""
        while not (assignment := self.pull(self.heartbeat().pull_subject)):
            pass
        asked = getattr(assignment.task, assignment.task.WhichOneof("work"))
        if asked.HasField("experiment"):
            asked.experiment.CopyFrom(self.call(fetch_experiment=assignment.name).experiment)
        self.publish(self.subject, self.question(started=assignment.name).SerializeToString())
        return assignment

    def work(self, assignment, toy):
        return perform(assignment.task, Source("command", str(toy.path)), self._slots)

    def take_evaluation(self, toy):
        while (assignment := self.take()).task.HasField("describe"):
            self.call(result=self.work(assignment, toy))
        return assignment
