# Bake SKEL files by seeking, without waiting for frames:
#   godot --headless --path PROJECT --script bake_godot.gd -- imported|runtime OUT MODEL.glb...
extends SceneTree

const RATE := 60.0
const POINTS: PackedStringArray = [
	"Head",
	"Spine2",
	"Hips",
	"RightHand",
	"LeftHand",
	"RightFoot",
	"LeftFoot",
	"RightToeBase",
	"LeftToeBase",
	"RightToe_End",
	"LeftToe_End",
]


func _initialize() -> void:
	await process_frame  # Nodes can't enter the tree before this.
	quit(70)  # A script error below would otherwise hang.
	var args := OS.get_cmdline_user_args()
	DirAccess.make_dir_recursive_absolute(args[1])
	for model in args.slice(2):
		var scene: Node = load(model).instantiate() if args[0] == "imported" else read(model)
		root.add_child(scene)
		if not bake(scene, "%s/%s_skeleton.bin" % [args[1], model.get_file().get_basename()]):
			return
		scene.free()
	quit(0)


func read(model: String) -> Node:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	state.bake_fps = RATE
	state.set_handle_binary_image(GLTFState.HANDLE_BINARY_DISCARD_TEXTURES)
	const DISCARD_MESHES_AND_MATERIALS := 32
	document.append_from_file(model, state, DISCARD_MESHES_AND_MATERIALS)
	return document.generate_scene(state, RATE)


func pick_points(skeleton: Skeleton3D) -> PackedInt32Array:
	var points := PackedInt32Array()
	for point in POINTS:
		var bone := maxi(skeleton.find_bone(point), skeleton.find_bone("mixamorig_" + point))
		if bone < 0:
			return PackedInt32Array(range(mini(POINTS.size(), skeleton.get_bone_count())))
		points.append(bone)
	return points


# Spare the player every bone track that can't move a point.
func prune(clip: Animation, needed: Dictionary) -> void:
	for track in range(clip.get_track_count() - 1, -1, -1):
		if clip.track_get_path(track).get_concatenated_subnames() not in needed:
			clip.remove_track(track)


func bake(scene: Node, path: String) -> bool:
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D", true, false)[0]
	var player: AnimationPlayer = scene.find_children("*", "AnimationPlayer", true, false)[0]
	var points := pick_points(skeleton)
	var clips := player.get_animation_list()
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_string("SKEL")
	file.store_buffer(PackedInt32Array([1, points.size(), clips.size()]).to_byte_array())

	var needed := {&"": true}  # Tracks on nodes have no bone name.
	for point in points:
		file.store_pascal_string(skeleton.get_bone_name(point))
		var bone := point
		while bone >= 0:
			needed[StringName(skeleton.get_bone_name(bone))] = true
			bone = skeleton.get_bone_parent(bone)
	for name in clips:
		var clip := player.get_animation(name)
		clip.set_block_signals(true)  # Each change would queue a rebuild of the player's caches.
		clip.loop_mode = Animation.LOOP_NONE
		prune(clip, needed)
	player.clear_caches()

	for name in clips:
		var seconds := player.get_animation(name).length
		# Godot gives a clip of one key a length of 1 ms.
		var frames := ceili(seconds * RATE - 0.001) + 1 if seconds > 0.0011 else 1
		var positions := PackedVector3Array()
		skeleton.reset_bone_poses()  # A bone that this clip doesn't key is at rest.
		player.play(name)
		for frame in frames:
			player.seek(minf(frame / RATE, seconds), true, true)
			var to_scene := skeleton.global_transform
			for point in points:
				positions.append(to_scene * skeleton.get_bone_global_pose(point).origin)
		file.store_pascal_string(name)
		file.store_32(frames)
		file.store_buffer(positions.to_byte_array())
	return true
