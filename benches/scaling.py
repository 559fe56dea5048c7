"""Times every command and Python entry point at its usual size and at ten times it, on one thread.

python benches/scaling.py [WORD…]     only the jobs whose names hold one of the words

It needs `finwake` on the path, with its learners, and the package installed. Times are CPU seconds.
"""

import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial

#: Seconds, and the process's peak memory in MB.
Cost = tuple[float, float]
Job = Callable[[int], Cost]

SHAPES = {
    "disc": "{ kind = 'disc', diameter = 0.4 }",
    "half-disc": "{ kind = 'half-disc', diameter = 0.4 }",
    "ellipse": "{ kind = 'ellipse', axes = [1, 0.2] }",
    "naca": "{ kind = 'naca', code = '2412', length = 1 }",
    "eel": "{ kind = 'eel', length = 1 }",
}
#: Each learner's task, and its steps.
LEARNERS = {
    "dqn": ("cartpole", 2000),
    **{name: ("cartpole", 20_000) for name in ("ppo", "a2c")},
    **{name: ("cartpole", 200_000) for name in ("q", "multi-q")},
    **{name: ("pendulum", 1000) for name in ("ddpg", "ddpg-entropy", "td3", "sac")},
}
#: The steps of each task's training.
TASKS = {
    **dict.fromkeys(["prey", "prey-moving", "karman-free", "follow", "jets"], 400),
    **{"karman": 40, "path": 10_000, "auv": 2000, "morphing": 1000},
}


def spawn(words: list[str], statuses: tuple[int, ...] = (0,)) -> tuple[Cost, str]:
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(words, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if child.returncode not in statuses:
        sys.exit(f"{shlex.join(words)} failed:\n{text}")
    return (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), text


def command(*lines: str) -> Cost:
    """The cost of the last line. Those before it prepare, and may stop early."""
    words = [["finwake", *shlex.split(line), "--threads=1", "--device=cpu", "--quiet"] for line in lines]
    return [spawn(line, (0, 3))[0] for line in words][-1]


def python(before: str, timed: str) -> Cost:
    program = [
        "import time, finwake, gymnasium, numpy",
        before,
        "start = time.process_time()",
        timed,
        "print(time.process_time() - start)",
    ]
    (_, memory), text = spawn([sys.executable, "-c", "\n".join(program)])
    return float(text.split()[-1]), memory


def table(name: str, header: str, rows: int, row: Callable[[float], str]) -> str:
    """Writes a file whose rows are a function of a number from 0 up to 1."""
    with open(name, "w") as file:
        file.write(f"{header}\n")
        file.writelines(f"{row(index / rows)}\n" for index in range(rows))
    return name


def finer(n: int) -> str:
    """`swim` with `n` times the cells, for 2000 steps."""
    cell = 2 / round(100 * math.sqrt(n)) / 2
    return f"swim --set domain.cell={cell} --set time.step={cell / 20} --set time.end={100 * cell}"


def shaped(shape: str, n: int) -> Cost:
    heaving = "--set body.fish.gait= --set body.fish.motion.y={amplitude=0.1,period=1,ramp=1}"
    return command(f'run {finer(n)} {heaving} --set "body.fish.shape={shape}"')


def outline(n: int) -> Cost:
    file = table("body.csv", "x,y", 2000 * n, lambda t: f"{math.cos(math.tau * t)},{0.2 * math.sin(math.tau * t)}")
    return shaped(f"{{ kind = 'outline', file = '{file}', length = 1 }}", 1)


def poses(n: int) -> Cost:
    file = table("poses.csv", "time,y", 20_000 * n, lambda t: f"{1.1 * t},{0.05 * math.sin(8 * t)}")
    return command(f"run swim --set time.end=1 --set body.fish.motion.file={file}")


def cloud(n: int) -> str:
    return f"cloud --set domain.size=[{4 * n},4] --set body.disc.repeat.count=[{20 * n},8] --set time.end=0.1"


def probes(n: int) -> Cost:
    places = (f"{{ name = 'p{index}', position = [{4 + index / n / 20}, 2] }}" for index in range(100 * n))
    return command(f'run street --set time.end=20 --set "probe=[{",".join(places)}]"')


def route(n: int) -> Cost:
    file = table("route.csv", "x,y", 1000 * n, lambda t: f"{100 * n * t},{math.sin(30 * n * t)}")
    return command(f"eval path --episodes 20 --set task.path={file}")


def grips(n: int) -> Cost:
    count = 20_000 * n

    def trial(t: float) -> str:
        thing, grip = divmod(round(t * count), 20)
        return f"o{thing},{2 + grip % 2},{1 + grip // 2},{0.01 + (thing * grip) % 7 / 100},{int(grip > thing % 9)}"

    return command(
        f"train gripper --set task.table={table('grips.csv', 'object,fingers,volts,current,lifted', count, trial)}"
    )


def trained(task: str, options: str, steps: int, n: int) -> Cost:
    return command(f"train {task} {options} --steps {steps * n} --set train.evaluations=1 --set train.eval_episodes=1")


def commands() -> Iterator[tuple[str, Job]]:
    frames = "run swim --set time.end=1 --set output.fields_every={} --out run".format
    large = "run street --set domain.size=[{},25] --set time.end=0.1 --set output.fields_every=1 --out run".format
    yield "list", lambda n: command("list")
    yield "new", lambda n: command("new prey")
    yield "run --check: bodies", lambda n: command(f"run {cloud(n)} --check")
    yield "run: time", lambda n: command(f"run street --set time.end={10 * n}")
    yield from ((f"run: cells, {name}", partial(shaped, shape)) for name, shape in SHAPES.items())
    yield "run: an outline's points", outline
    yield "run: measured poses", poses
    yield "run: bodies", lambda n: command(f"run {cloud(n)}")
    yield "run: probes", probes
    yield "run: frames", lambda n: command(frames(0.02 / n))
    yield "run: rows", lambda n: command(f"run street --set time.end=50 --set output.rows_every={0.025 / n}")
    yield "run: a checkpoint's cells", lambda n: command(f"{large(25 * n)} --max-time 0")
    yield "run --resume: cells", lambda n: command(f"{large(25 * n)} --max-time 0", f"{large(25 * n)} --resume")
    yield "run --converge: time", lambda n: command(f"run swim --converge --set time.end={0.1 * n}")
    periods = [str(1 + index / 100) for index in range(40)]
    yield (
        "sweep: runs",
        lambda n: command(f"sweep {finer(1)} --vary body.fish.gait.period={','.join(periods[: 4 * n])}"),
    )
    yield "render: pixels", lambda n: command(frames(0.5), f"render run --size {round(2000 * math.sqrt(n))}")
    yield "render --gif: frames", lambda n: command(frames(0.02 / n), "render run --gif")
    yield "render --average: frames", lambda n: command(frames(0.02 / n), "render run --average")
    yield "surrogate: beats", lambda n: command(f"surrogate swim --set domain.cell=0.04 --beats {4 * n}")
    for learner, (task, steps) in LEARNERS.items():
        yield f"train: steps of {learner}", partial(trained, task, f"--learner {learner}", steps)
    for task, steps in TASKS.items():
        yield f"train: steps of {task}", partial(trained, task, "--set train.stages=", steps)
    yield "train: the gripper's table", grips
    yield "train: worlds", lambda n: command(f"train prey --envs {8 * n} --steps {400 * n} --set train.eval_episodes=1")
    replay = "train cartpole --learner dqn --set learner.gradient_steps=0 --out run --steps {}".format
    yield "train --resume: memory", lambda n: command(replay(100_000 * n), f"{replay(100_000 * n + 8)} --resume")
    yield "eval: episodes of prey", lambda n: command(f"eval prey --episodes {2 * n}")
    yield "eval: episodes of auv", lambda n: command(f"eval auv --episodes {1000 * n}")
    yield "eval: a path's length", route


def entry_points() -> Iterator[tuple[str, Job]]:
    def on(before: str, timed: str) -> Job:
        return lambda n: python(f"n = {n}\n{before}", timed)

    tank = "finwake.Simulation('swim', 8 * n, device='cpu', threads=1)"
    wide = "tank = finwake.Simulation('swim', settings={'domain.size': [50 * n, 2]}, device='cpu', threads=1)"
    discs = "{'domain.size': [4 * n, 4], 'body.disc.repeat.count': [20 * n, 8]}"
    crowd = f"tank = finwake.Simulation('cloud', settings={discs})"
    batch = "env = finwake.VectorEnv('{}', {} * n, device='cpu', threads=1); env.reset(seed=0)".format
    steps = "for _ in range(100): env.step(env.action_space.sample())"
    learners = "finwake.Policy('auv', finwake.Env('auv')); options = dict(threads=1, quiet=True)"
    yield "import finwake", lambda n: spawn([sys.executable, "-c", "import finwake"])[0]
    yield "Simulation: worlds", on("", tank)
    yield "Simulation.step: worlds", on(f"tank = {tank}", "tank.step(steps=200)")
    yield "Simulation.step: calls", on(wide.replace("50 * n", "5"), "for _ in range(500 * n): tank.step()")
    yield "Simulation.reset: worlds", on(f"tank = {tank}", "tank.reset()")
    yield "Simulation.set: worlds", on(f"tank = {tank}", "for _ in range(100): tank.set('fish.gait.bend', 1)")
    yield "Simulation.body: bodies", on(crowd, "for name in tank.bodies: tank.body(name), tank.outline(name)")
    yield "Simulation.fields: cells", on(wide, "tank.fields()")
    yield "Simulation.render: cells", on(wide, "tank.render()")
    yield "Simulation.save: cells", on(wide, "tank.save()")
    yield "Simulation.restore: cells", on(f"{wide}; state = tank.save()", "tank.restore(state)")
    yield "Env.reset: calls", on("env = finwake.Env('prey')", "for seed in range(100 * n): env.reset(seed=seed)")
    yield (
        "Env.render: calls",
        on("env = finwake.Env('prey', render_mode='rgb_array'); env.reset()", "for _ in range(20 * n): env.render()"),
    )
    yield "VectorEnv.step: worlds of prey", on(batch("prey", 2), steps)
    yield "VectorEnv.step: worlds of cartpole", on(batch("cartpole", 1000), steps)
    yield "finwake.run: time", on("", "finwake.run('street', settings={'time.end': 10 * n}, threads=1, quiet=True)")
    yield (
        "finwake.train: steps of Gymnasium's",
        on(learners, "finwake.train('CartPole-v1', 'ppo', steps=5000 * n, **options)"),
    )
    yield "finwake.evaluate: episodes", on(learners, "finwake.evaluate('auv', episodes=1000 * n, **options)")
    policy = f"{batch('auv', 1000)}; policy, seen = finwake.Policy('auv', env), env.reset()[0]"
    yield "Policy: worlds", on(policy, "for _ in range(20): policy(seen)")


def measure(job: Job, n: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return job(n)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    print("| Job: what grows | Seconds | At ten times | MB | At ten times |\n|---|--:|--:|--:|--:|")
    for name, job in [*commands(), *entry_points()]:
        if any(word in name for word in sys.argv[1:] or [""]):
            (seconds, memory), (more_seconds, more_memory) = measure(job, 1), measure(job, 10)
            print(f"| {name} | {seconds:.3f} | {more_seconds:.3f} | {memory:.0f} | {more_memory:.0f} |", flush=True)
