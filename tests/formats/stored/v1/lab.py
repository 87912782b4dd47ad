def look(fact, state):
    return None


def sample(state, action, rng, count):
    return [state.pose("world")] * count


def act(observation, start):
    return None
