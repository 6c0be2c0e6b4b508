"""The Vulkan timer, where the machine has a Vulkan driver for a card."""

from .perf_tests import record_and_run
from .session import Session, read_json

TEST = "vulkan_product"


def vulkan(session: Session) -> None:
    program = session.build / "perf_tests" / "devices" / f"perf_{TEST}"
    if not program.exists():
        session.report("Vulkan", "not run, because its headers or glslang are not installed")
        return
    answer = session.scratch / "vulkan-device.json"
    session.require(program, env={"PERFBAND_DEVICE_FILE": str(answer)})
    device = read_json(answer)
    if device.get("software", True):
        cause = device.get("absence") or f"{device['name']} is no card"
        session.report("Vulkan", f"not run, because {cause}")
        return
    session.report("Vulkan", f"{device['name']}, driver {device['driver']}")
    session.require(program)  # The log gets its times and its notes.
    record_and_run(session, [TEST], "Vulkan test")
