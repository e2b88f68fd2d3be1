# Fetches each line's sound and plays it on the scene's clock. It is fed sample by sample, so that the parts of a
# streamed line join without a click.
extends Node

const SECONDS_AHEAD: float = 0.25
const SECONDS_TO_FETCH: int = 30
const MOST_SOUND_BYTES: int = 1 << 28

var _engine = null
var _player = null
var _url: String = ""
var _headers: Array = []
# `speech` messages in order of time, each with the moments of its `start` and `end`; once fetched, with its
# `samples`, their `rate` and `count`, and the position of the `first`; and with any `ramp` of the volume.
var _parts: Array = []
var _cut: float = INF
# By rate. They are kept because a playback that is fading out still reads its generator, without owning it.
var _generators: Dictionary = {}
var _latency: float = 0.0
var _playback = null
var _rate: int = 0
var _origin: float = 0.0 # the scene time of the playback's first sample
var _pushed: int = 0


# With no `player`, it makes a plain one.
func set_up(engine, player, url: String, token: String) -> void:
	_engine = engine
	_player = player
	_url = url
	_headers = ["Authorization: Bearer " + token] if token != "" else []
	if _player == null:
		_player = AudioStreamPlayer.new()
		add_child(_player)


func is_speaking() -> bool:
	return _playback != null


# Takes a `speech`, `speechStop` or `speechVolume` message.
func follow(message: Dictionary) -> void:
	if message["type"] == "speechStop":
		_cut = message["time"]
		for part in _parts:
			if part["id"] == message["id"]:
				part["end"] = min(part["end"], message["time"])
	elif message["type"] == "speechVolume":
		for part in _parts:
			if part["id"] == message["id"]:
				part["volume"] = _volume_at(part, message["time"])
				part["ramp"] = message
	elif message.has("audio"):
		var part: Dictionary = message.duplicate()
		part["start"] = part["time"] + part.get("from", 0.0)
		part["end"] = INF
		if _parts.size() == 0:
			_latency = AudioServer.get_output_latency() # It is slow on some drivers.
		_parts.append(part)
		_fetch(part)


func silence() -> void:
	_parts = []
	_cut = INF
	_stop()


# Call it for each picture, with the scene time that is being shown.
func advance(shown: float) -> void:
	var time: float = shown + AudioServer.get_time_to_next_mix() + _latency
	if time >= _cut or (_playback != null and time > _next_time()):
		_cut = _cut if time < _cut else INF
		_stop()
	while _parts.size() > 0 and _parts[0]["end"] <= max(time, _parts[0]["start"]):
		_parts.pop_front()
	if _parts.size() == 0 or not _is_due(_parts[0], time):
		return
	if _playback == null:
		_start(_parts[0]["rate"], time)
	else:
		_playback.push_buffer(_take_frames(time, _playback.get_frames_available()))


func _is_due(part: Dictionary, time: float) -> bool:
	return part.has("samples") and part["start"] <= time + SECONDS_AHEAD


func _next_time() -> float:
	return _origin + float(_pushed) / _rate


# A playback that is mixed while it is empty makes up silence, by which all its sound would then be late.
func _start(rate: int, time: float) -> void:
	if not _generators.has(rate):
		_generators[rate] = AudioStreamGenerator.new()
		_generators[rate].mix_rate = rate
		_generators[rate].buffer_length = 4 * SECONDS_AHEAD
	_rate = rate
	_origin = time
	_pushed = 0
	_playback = _engine.start_playing(_player, _generators[rate], _take_frames(time, int(2 * SECONDS_AHEAD * rate)))


func _stop() -> void:
	if _playback != null:
		_player.stop()
	_playback = null


# The next audio frames, up to SECONDS_AHEAD after `time`, which then count as pushed.
func _take_frames(time: float, most: int) -> Array:
	var frames: Array = []
	for part in _parts:
		if not _is_due(part, time) or part["rate"] != _rate:
			break
		_add_frames(frames, part, min(part["end"], time + SECONDS_AHEAD), most)
	return frames


# Silence up to the part's start, and then its samples.
func _add_frames(frames: Array, part: Dictionary, until: float, most: int) -> void:
	var samples: StreamPeerBuffer = part["samples"]
	var zero: int = int(round((part["time"] - _origin) * _rate))
	var start: int = zero + int(round((part["start"] - part["time"]) * _rate))
	var end: int = int(min(round((until - _origin) * _rate), zero + part["count"]))
	end = int(min(end, _pushed + most - frames.size()))
	var gain: float = _volume_at(part, _next_time()) / 32768.0
	if end > start:
		samples.seek(int(min(part["first"] + 2 * (max(_pushed, start) - zero), samples.get_size())))
	while _pushed < end:
		frames.append(Vector2.ONE * (samples.get_16() * gain if _pushed >= start else 0.0))
		_pushed += 1


func _volume_at(part: Dictionary, time: float) -> float:
	var volume: float = part.get("volume", 1.0)
	if not part.has("ramp"):
		return volume
	var ramp: Dictionary = part["ramp"]
	return lerp(volume, float(ramp["volume"]), clamp((time - ramp["time"]) / max(ramp["seconds"], 0.001), 0.0, 1.0))


func _fetch(part: Dictionary) -> void:
	var request: HTTPRequest = HTTPRequest.new()
	request.download_chunk_size = 1 << 20 # It reads one chunk a picture.
	request.body_size_limit = MOST_SOUND_BYTES
	request.timeout = SECONDS_TO_FETCH
	add_child(request)
	_engine.listen(request, "request_completed", self, "_on_fetched", [request, part])
	if request.request(_url + part["audio"], _headers) != OK:
		_on_fetched(HTTPRequest.RESULT_CANT_CONNECT, 0, [], [], request, part)


func _on_fetched(result: int, status: int, _response_headers, bytes, request: HTTPRequest, part: Dictionary) -> void:
	request.queue_free()
	if result == HTTPRequest.RESULT_SUCCESS and status == 200 and _read_wav(bytes, part):
		part["end"] = min(part["end"], part["time"] + float(part["count"]) / part["rate"])
	else:
		push_warning("Gestus: the sound of %s cannot be fetched (result %d, status %d)" % [part["id"], result, status])
		part["end"] = -INF


# The server sends 16-bit mono.
func _read_wav(bytes, part: Dictionary) -> bool:
	var stream: StreamPeerBuffer = StreamPeerBuffer.new()
	stream.data_array = bytes
	var chunk: int = 12
	while chunk + 8 <= stream.get_size():
		stream.seek(chunk)
		var kind: String = stream.get_string(4)
		var length: int = stream.get_u32()
		if kind == "fmt ":
			stream.seek(chunk + 12)
			part["rate"] = stream.get_u32()
		elif kind == "data" and part.get("rate", 0) > 0:
			part["samples"] = stream
			part["first"] = chunk + 8
			part["count"] = int(min(length, stream.get_available_bytes())) >> 1
			return true
		chunk += 8 + length + (length & 1)
	return false
