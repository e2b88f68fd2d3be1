# Follows each block from its command to its end, so that a wait for one always ends, and with that block alone.

signal ended(id, reason)

enum Stage { QUEUED, SENT, PLANNED }

const MOST_REMEMBERED: int = 1000
# The server answers a block that it refuses with a warning alone, which may not even name it. So a block that has drawn
# one has failed unless it is planned within this time.
const SECONDS_TO_PLAN: float = 5.0


class Wait:
	signal ended(reason)


var _engine = null
var _stages: Dictionary = {}
var _deadlines: Dictionary = {}
var _reasons: Dictionary = {"": "failed"} # of those that have ended, oldest first; "" is a block with no id
var _waits: Dictionary = {}


func _init(engine) -> void:
	_engine = engine


# The block that a command plays, or "" if it names none.
func id_of(command: Dictionary) -> String:
	if command.get("type") == "say" or command.get("type") == "audio":
		return str(command.get("block", ""))
	var xml: String = str(command.get("xml", ""))
	var parser: XMLParser = XMLParser.new()
	if xml != "" and parser.open_buffer(_engine.utf8(xml)) == OK:
		while parser.read() == OK:
			if parser.get_node_type() == XMLParser.NODE_ELEMENT and Array(parser.get_node_name().split(":")).back() == "bml":
				return parser.get_named_attribute_value_safe("id")
	return ""


func wait_for(id: String) -> Wait:
	if not _waits.has(id):
		_waits[id] = Wait.new()
	return _waits[id]


func note_queued(id: String) -> void:
	if id != "" and not _stages.has(id):
		_reasons.erase(id)
		_stages[id] = Stage.QUEUED


func note_sent(id: String) -> void:
	if _stages.get(id, -1) == Stage.QUEUED:
		_stages[id] = Stage.SENT


func note_unsent(id: String, reason: String) -> void:
	if _stages.get(id, -1) == Stage.QUEUED:
		_end(id, reason)


# Takes any of the server's messages.
func follow(message: Dictionary, now: float) -> void:
	if message.get("type") == "prediction":
		_reasons.erase(message["block"])
		_deadlines.erase(message["block"])
		_stages[message["block"]] = Stage.PLANNED
	elif message.get("type") == "progress" and message.has("reason"):
		_end(message["id"].trim_suffix(":end"), message["reason"])
	elif message.get("type") == "warning":
		for id in _stages:
			if _stages[id] == Stage.SENT and not _deadlines.has(id) and (message["id"] == id or message["id"] == ""):
				_deadlines[id] = now + SECONDS_TO_PLAN


func lose_connection() -> void:
	for id in _stages.keys():
		if _stages.get(id, Stage.QUEUED) != Stage.QUEUED:
			_end(id, "disconnected")


# Call it for each picture. A wait for a block that had already ended ends here, once its caller is listening.
func advance(now: float) -> void:
	for id in _deadlines.keys():
		if now >= _deadlines.get(id, INF):
			_end(id, "failed")
	for id in _waits.keys():
		if _reasons.has(id):
			_release(id, _reasons[id])


func _end(id: String, reason: String) -> void:
	_stages.erase(id)
	_deadlines.erase(id)
	_reasons[id] = reason
	if _reasons.size() > MOST_REMEMBERED + 1:
		_reasons.erase(_reasons.keys()[1])
	_release(id, reason)
	emit_signal("ended", id, reason)


func _release(id: String, reason: String) -> void:
	var wait = _waits.get(id)
	if wait != null:
		_waits.erase(id)
		wait.emit_signal("ended", reason)
