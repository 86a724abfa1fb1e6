"""Writes golden.tfevents with TensorBoard's own encoder, and checks that its reader gives the values back."""

from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

TIME = 1_700_000_000.25
STEPS = {64: {"charts/SPS": 1500.0, "losses/entropy": -0.75}, 2**33: {"reward/" + "long" * 40: 0.0}}

path = Path(__file__).with_suffix(".tfevents")
with path.open("wb") as file:
    writer = RecordWriter(file)
    writer.write(Event(wall_time=TIME, file_version="brain.Event:2").SerializeToString())
    for step, scalars in STEPS.items():
        summary = Summary(value=[Summary.Value(tag=tag, simple_value=x) for tag, x in scalars.items()])
        writer.write(Event(wall_time=TIME, step=step, summary=summary).SerializeToString())

events = EventAccumulator(str(path)).Reload()
for step, scalars in STEPS.items():
    for tag, x in scalars.items():
        assert [(e.step, e.value) for e in events.Scalars(tag)] == [(step, x)]
