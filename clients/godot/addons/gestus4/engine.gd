# What the add-on needs of Godot 4 that Godot 3 names or does differently.

const SKELETON_CLASS: String = "Skeleton3D"
const MESH_CLASS: String = "MeshInstance3D"

const BUFFER_BYTES: int = 2 << 20
const BUFFER_PACKETS: int = 4096


func microseconds() -> int:
	return Time.get_ticks_usec()


func quaternion(x: float, y: float, z: float, w: float) -> Quaternion:
	return Quaternion(x, y, z, w)


func rotation_of(basis: Basis) -> Quaternion:
	return basis.orthonormalized().get_rotation_quaternion()


func pose_bone(skeleton: Skeleton3D, bone: int, rotation: Quaternion, position: Vector3) -> void:
	skeleton.set_bone_pose_rotation(bone, rotation)
	skeleton.set_bone_pose_position(bone, position)


func set_blend_shape(mesh: MeshInstance3D, index: int, _shape: String, weight: float) -> void:
	mesh.set_blend_shape_value(index, weight)


# Returns the playback, which has `frames` before it is first mixed. Only play() makes one here, so the mixer is held.
func start_playing(player: Node, generator: AudioStreamGenerator, frames: Array) -> AudioStreamPlayback:
	var packed: PackedVector2Array = PackedVector2Array(frames)
	player.stream = generator
	AudioServer.lock()
	player.play()
	var playback: AudioStreamGeneratorPlayback = player.get_stream_playback()
	if playback != null:
		playback.push_buffer(packed)
	AudioServer.unlock()
	return playback


func utf8(text: String) -> PackedByteArray:
	return text.to_utf8_buffer()


func encode_argument(text: String) -> String:
	return text.uri_encode()


func read_json(text: String) -> Dictionary:
	return JSON.parse_string(text)


func listen(source: Object, event: String, target: Object, method: String, extras: Array) -> void:
	source.connect(event, Callable(target, method).bindv(extras))


func open_socket(url: String) -> WebSocketPeer:
	var socket: WebSocketPeer = WebSocketPeer.new()
	socket.inbound_buffer_size = BUFFER_BYTES
	socket.outbound_buffer_size = BUFFER_BYTES
	socket.max_queued_packets = BUFFER_PACKETS
	socket.connect_to_url(url)
	return socket


# Null unless the socket is open.
func open_peer(socket: WebSocketPeer) -> WebSocketPeer:
	return socket if socket.get_ready_state() == WebSocketPeer.STATE_OPEN else null


func is_closed(socket: WebSocketPeer) -> bool:
	return socket.get_ready_state() == WebSocketPeer.STATE_CLOSED


func close_reason(socket: WebSocketPeer) -> String:
	return socket.get_close_reason()


func send_json(peer: WebSocketPeer, message: Dictionary) -> int:
	return peer.send_text(JSON.stringify(message))


func close_socket(socket: WebSocketPeer) -> void:
	socket.close()
