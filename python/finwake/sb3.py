"""The native batch, as Stable-Baselines3 wants it."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common import vec_env
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from .env import VectorEnv


class VecEnv(vec_env.VecEnv):
    """Takes what `gymnasium.make_vec` or `finwake.ray.VectorEnv` gives, and sets it to reset in the same step.

    Wrap it in `VecMonitor` to log returns.
    """

    def __init__(self, env: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(env, VectorEnv):
            raise TypeError(f"give a batch of Finwake's, as from gymnasium.make_vec('finwake/Prey-v0', 8), not {env}")
        env.autoreset_mode = env.metadata["autoreset_mode"] = gymnasium.vector.AutoresetMode.SAME_STEP
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = dict(env.metadata)

    def reset(self) -> NDArray[np.float32]:
        observations, _ = self.env.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": bool(cut)} for cut in truncated]
        for world in np.flatnonzero(ended):
            infos[world] |= {key: bool(info["final_info"][key][world]) for key in ("is_success", "blown_up")}
            infos[world]["terminal_observation"] = info["final_obs"][world]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> list[NDArray[np.uint8]]:
        return list(self.env.frames())

    # The worlds are one object, so these act on it once, and answer for each world.

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        result = getattr(self.env, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
