# What the add-on needs of Godot 3 that Godot 4 names or does differently.

const SKELETON_CLASS: String = "Skeleton"
const MESH_CLASS: String = "MeshInstance"

const BUFFER_KILOBYTES: int = 2048
const BUFFER_PACKETS: int = 4096


# A WebSocketClient gives the server's reason for closing only in a signal.
class Socket:
	extends WebSocketClient

	var close_reason: String = ""

	func on_close_request(_code: int, reason: String) -> void:
		close_reason = reason


func microseconds() -> int:
	return OS.get_ticks_usec()


func quaternion(x: float, y: float, z: float, w: float) -> Quat:
	return Quat(x, y, z, w)


func rotation_of(basis: Basis) -> Quat:
	return basis.orthonormalized().get_rotation_quat()


# A pose is relative to the rest here.
func pose_bone(skeleton: Skeleton, bone: int, rotation: Quat, position: Vector3) -> void:
	var rest: Transform = skeleton.get_bone_rest(bone)
	var local: Transform = Transform(Basis(rotation) * Basis().scaled(rest.basis.get_scale()), position)
	skeleton.set_bone_pose(bone, rest.affine_inverse() * local)


func set_blend_shape(mesh: MeshInstance, _index: int, shape: String, weight: float) -> void:
	mesh.set("blend_shapes/" + shape, weight)


# Returns the playback, which has `frames` before it is first mixed.
func start_playing(player: Node, generator: AudioStreamGenerator, frames: Array) -> AudioStreamPlayback:
	player.stream = generator
	var playback: AudioStreamGeneratorPlayback = player.get_stream_playback()
	playback.push_buffer(PoolVector2Array(frames))
	player.play()
	return playback


func utf8(text: String) -> PoolByteArray:
	return text.to_utf8()


func encode_argument(text: String) -> String:
	return text.percent_encode()


func read_json(text: String) -> Dictionary:
	return parse_json(text)


func listen(source: Object, event: String, target: Object, method: String, extras: Array) -> void:
	source.connect(event, target, method, extras)


func open_socket(url: String) -> WebSocketClient:
	var socket: Socket = Socket.new()
	socket.connect("server_close_request", socket, "on_close_request")
	socket.set_buffers(BUFFER_KILOBYTES, BUFFER_PACKETS, BUFFER_KILOBYTES, BUFFER_PACKETS)
	socket.connect_to_url(url)
	return socket


# Null unless the socket is open.
func open_peer(socket: WebSocketClient) -> WebSocketPeer:
	return socket.get_peer(1) if socket.get_connection_status() == WebSocketClient.CONNECTION_CONNECTED else null


func is_closed(socket: WebSocketClient) -> bool:
	return socket.get_connection_status() == WebSocketClient.CONNECTION_DISCONNECTED


func close_reason(socket: Socket) -> String:
	return socket.close_reason


func send_json(peer: WebSocketPeer, message: Dictionary) -> int:
	peer.set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	return peer.put_packet(JSON.print(message).to_utf8())


func close_socket(socket: WebSocketClient) -> void:
	socket.disconnect_from_host()
