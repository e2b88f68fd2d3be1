# Applies a VRM's own rules to frames, since the add-on sets bones and blend shapes directly: the ranges of its lookAt,
# its binary expressions, and those that override others.

const LOOKS: Array = ["lookLeft", "lookRight", "lookDown", "lookUp"]
const OVERRIDDEN: Dictionary = {
	"overrideMouth": ["aa", "ih", "ou", "ee", "oh"],
	"overrideBlink": ["blink", "blinkLeft", "blinkRight"],
	"overrideLookAt": LOOKS,
}
const DEGREE: float = PI / 180

var _engine = null
var _look_at: Dictionary = {}
var _expressions: Dictionary = {}
var _eyes: Array = [] # the indices of the left and the right


# Takes the server's `character` message.
func _init(engine, character: Dictionary) -> void:
	_engine = engine
	var avatar: Dictionary = character.get("avatar", {})
	_look_at = avatar.get("lookAt", {})
	_expressions = avatar.get("expressions", {})
	for index in character["joints"].size():
		if character["joints"][index]["name"].ends_with("Eye"):
			_eyes.append(index)


# The frame that is given stays as it is.
func applied_to(frame: Dictionary) -> Dictionary:
	if _look_at.size() == 0 and _expressions.size() == 0:
		return frame
	var shown: Dictionary = frame.duplicate(true)
	if _look_at.size() > 0:
		_look(shown["rotations"], shown["weights"])
	_override(shown["weights"])
	return shown


# A lookAt has one direction for both eyes.
func _look(rotations: Array, weights: Dictionary) -> void:
	var line: Vector3 = Basis(rotations[_eyes[0]]).z + Basis(rotations[_eyes[1]]).z
	var left: float = atan2(line.x, line.z) / DEGREE
	var down: float = atan2(-line.y, Vector2(line.x, line.z).length()) / DEGREE
	var by_bone: bool = _look_at["type"] == "bone"
	var pitch: float = _map("down", down) - _map("up", -down)
	var yaws: Array = [_map("outer", left) - _map("inner", -left), _map("inner", left) - _map("outer", -left)]
	for side in 2:
		var turn: Basis = Basis(Vector3.UP, yaws[side] * DEGREE) * Basis(Vector3.RIGHT, pitch * DEGREE)
		rotations[_eyes[side]] = _engine.rotation_of(turn if by_bone else Basis())
	var looks: Array = [_map("outer", left), _map("outer", -left), _map("down", down), _map("up", -down)]
	for index in LOOKS.size():
		if by_bone:
			weights.erase(LOOKS[index])
		else:
			weights[LOOKS[index]] = looks[index]


func _map(way: String, degrees: float) -> float:
	return clamp(degrees / _look_at[way][0], 0.0, 1.0) * _look_at[way][1]


func _override(weights: Dictionary) -> void:
	for shape in _expressions:
		if _is_binary(shape) and weights.has(shape):
			weights[shape] = 1.0 if weights[shape] > 0.5 else 0.0
	for key in OVERRIDDEN:
		var taken: float = 0.0
		for shape in _expressions:
			var way: String = "none" if OVERRIDDEN[key].has(shape) else _expressions[shape].get(key, "none")
			if way != "none" and weights.get(shape, 0.0) > 0:
				taken += 1.0 if way == "block" else weights[shape]
		for shape in OVERRIDDEN[key]:
			if taken > 0 and weights.has(shape):
				weights[shape] *= 0.0 if _is_binary(shape) else max(1.0 - taken, 0.0)


func _is_binary(shape: String) -> bool:
	return _expressions.get(shape, {}).get("isBinary", false)
