# A WebSocket that opens again when it is lost, and the commands that wait for it.

const FIRST_RETRY: float = 0.25
const LAST_RETRY: float = 3.0
const MOST_WAITING: int = 1000
# A frozen character sends nothing, so a quiet server is asked for a sign of life before it is given up.
const SECONDS_UNTIL_PING: float = 2.0
const MOST_UNANSWERED_PINGS: int = 8
const SCENE_CLOSED: String = "the scene was closed"

var url: String = ""
var is_open: bool = false

var _engine = null
var _socket = null
var _waiting: Array = []
var _next_action: float = 0.0
var _retry: float = FIRST_RETRY
var _pings: int = 0
# To connect would create the scene again, so only a new command does.
var _is_scene_closed: bool = false


func _init(engine) -> void:
	_engine = engine


# What has arrived: a Dictionary for each JSON message, and bytes for each binary one.
func poll(now: float) -> Array:
	var arrivals: Array = []
	if _socket == null:
		if now >= _next_action and (not _is_scene_closed or _waiting.size() > 0):
			_is_scene_closed = false
			_socket = _engine.open_socket(url)
			_next_action = now + SECONDS_UNTIL_PING
			_pings = 0
		return arrivals
	_socket.poll()
	var peer = _engine.open_peer(_socket)
	while peer != null and peer.get_available_packet_count() > 0:
		var bytes = peer.get_packet()
		arrivals.append(_engine.read_json(bytes.get_string_from_utf8()) if peer.was_string_packet() else bytes)
	if arrivals.size() > 0:
		is_open = true
		_retry = FIRST_RETRY
		_next_action = now + SECONDS_UNTIL_PING
		_pings = 0
	elif _engine.is_closed(_socket) or _pings > MOST_UNANSWERED_PINGS:
		_is_scene_closed = _engine.close_reason(_socket) == SCENE_CLOSED
		if _retry == FIRST_RETRY and not _is_scene_closed:
			push_warning("Gestus: no connection to %s; check the server and the token" % url.split("?")[0])
		hang_up()
		_next_action = now + _retry
		_retry = min(2 * _retry, LAST_RETRY)
	elif now >= _next_action:
		_pings += 1
		_next_action = now + SECONDS_UNTIL_PING
		send({"type": "ping"})
	return arrivals


# Returns whether the socket took it.
func send(message: Dictionary) -> bool:
	var peer = _engine.open_peer(_socket) if _socket != null else null
	if peer != null and _engine.send_json(peer, message) != OK:
		push_error("Gestus: a %s command is lost, since the socket cannot take it" % message.get("type"))
		return false
	return peer != null


# Returns the command that had to make room, or an empty one.
func enqueue(message: Dictionary) -> Dictionary:
	_waiting.append(message)
	if _waiting.size() <= MOST_WAITING:
		return {}
	push_error("Gestus: %d commands wait for the server, so the oldest is dropped" % MOST_WAITING)
	return _waiting.pop_front()


func take_waiting() -> Array:
	var taken: Array = _waiting
	_waiting = []
	return taken


# Returns those that were forgotten.
func forget_waiting(types: Array) -> Array:
	var forgotten: Array = []
	for message in take_waiting():
		if types.has(message.get("type")):
			forgotten.append(message)
		else:
			_waiting.append(message)
	return forgotten


func hang_up() -> void:
	if _socket != null:
		_engine.close_socket(_socket)
	_socket = null
	is_open = false
