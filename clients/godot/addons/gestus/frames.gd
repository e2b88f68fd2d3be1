# Decodes one character's binary frames, and interpolates between them.
# A frame has a `time`, a `root`, `rotations` in the order of the joints, and `weights` by name.

const MAGIC: int = 0x47
const LAYOUT: int = 1
const MOST_KEPT: int = 120

var _engine = null
var _joint_count: int = 0
var _shapes: Array = []
var _frames: Array = []


func _init(engine) -> void:
	_engine = engine


func describe(character: Dictionary) -> void:
	_joint_count = character["joints"].size()
	_shapes = character["shapes"]


func is_described() -> bool:
	return _joint_count > 0


func newest_time() -> float:
	return _frames.back()["time"]


# Returns whether the message could be read.
func add(bytes) -> bool:
	var stream: StreamPeerBuffer = StreamPeerBuffer.new()
	stream.data_array = bytes
	if not is_described() or stream.get_u8() != MAGIC or stream.get_u8() != LAYOUT or stream.get_u16() != 1:
		return false
	var frame: Dictionary = {"time": stream.get_double(), "rotations": [], "weights": {}}
	var name_length: int = stream.get_u8()
	stream.seek(stream.get_position() + name_length)
	var root: Vector3 = Vector3()
	for axis in 3:
		root[axis] = stream.get_float()
	frame["root"] = root
	for is_turned in _read_mask(stream, _joint_count):
		frame["rotations"].append(_read_rotation(stream) if is_turned else _engine.quaternion(0, 0, 0, 1))
	var driven: Array = _read_mask(stream, stream.get_u8())
	for shape in driven.size():
		if driven[shape]:
			frame["weights"][_shapes[shape]] = stream.get_u8() / 255.0
	_frames.append(frame)
	if _frames.size() > MOST_KEPT:
		_frames.pop_front()
	return true


# Empty before the first frame. Past the last, it holds that.
func at(time: float) -> Dictionary:
	while _frames.size() > 1 and _frames[1]["time"] <= time:
		_frames.pop_front()
	if _frames.size() == 0:
		return {}
	var before: Dictionary = _frames[0]
	if _frames.size() == 1 or time <= before["time"]:
		return before
	var after: Dictionary = _frames[1]
	var share: float = (time - before["time"]) / (after["time"] - before["time"])
	var root: Vector3 = before["root"] + (after["root"] - before["root"]) * share
	var mixed: Dictionary = {"time": time, "root": root, "rotations": [], "weights": {}}
	for joint in before["rotations"].size():
		mixed["rotations"].append(before["rotations"][joint].slerp(after["rotations"][joint], share).normalized())
	for shape in before["weights"].keys() + after["weights"].keys():
		mixed["weights"][shape] = lerp(before["weights"].get(shape, 0.0), after["weights"].get(shape, 0.0), share)
	return mixed


func _read_mask(stream: StreamPeerBuffer, count: int) -> Array:
	var bits: Array = []
	var byte: int = 0
	for bit in count:
		if bit % 8 == 0:
			byte = stream.get_u8()
		bits.append(((byte >> (bit % 8)) & 1) == 1)
	return bits


func _read_rotation(stream: StreamPeerBuffer):
	var packed: int = stream.get_u32()
	packed |= stream.get_u8() << 32
	var parts: Array = []
	var rest: float = 1.0
	for shift in [2, 14, 26]:
		var part: float = (((packed >> shift) & 4095) - 2047) / 2047.0 / sqrt(2.0)
		parts.append(part)
		rest -= part * part
	parts.insert(packed & 3, sqrt(max(rest, 0.0)))
	return _engine.quaternion(parts[0], parts[1], parts[2], parts[3])
