# The scene's clock, from the times that messages carry. Delay only ever makes a message look old, so the estimate
# follows the least delayed, and sinks slowly in case our own clock is the faster.

const SINKING: float = 0.002

var is_set: bool = false

var _offset: float = 0.0
var _observed: float = 0.0


func observe(scene_time: float, local_time: float) -> void:
	var offset: float = scene_time - local_time
	_offset = max(offset, _offset - SINKING * (local_time - _observed)) if is_set else offset
	_observed = local_time
	is_set = true


func at(local_time: float) -> float:
	return local_time + _offset
