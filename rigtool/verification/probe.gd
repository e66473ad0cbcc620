extends SceneTree
## Plays each N.plan that plans.json lists, and records where Godot's bones are on each tick.
## For each character it writes N.f32 (the positions) and, last of all, N.json (the rest).

const BareTree := preload("bare_tree.gd")
const DriverReplay := preload("driver_replay.gd")
const OwnScene := preload("own_scene.gd")
const Skins := preload("skins.gd")

var _scene: Node
var _markers: Array[Marker]
var _recorded: PackedVector3Array
var _faults: Array[String]
# Godot would load and compile these again if nothing held them.
var _packed_scenes: Array[PackedScene] = []
var _drivers: Dictionary[Script, bool] = {}


## Where a baked point is in the scene: on a skeleton's bone or, if that is -1, on a plain node.
class Marker:
	var holder: Node3D
	var bone: int
	var offset: Vector3
	## Set if the offset is on a node that hangs from the bone by this BoneAttachment3D.
	var attachment: Node3D
	var attached: Node3D

	func _init(of_holder: Node3D, of_bone: int, at: Vector3) -> void:
		holder = of_holder
		bone = of_bone
		offset = at


func _process(_delta: float) -> bool:
	quit(70)  # so that a script error ends the run instead of hanging it
	for id: String in JSON.parse_string(FileAccess.get_file_as_string("res://plans.json")):
		# Several probes run at once, and only one of them can make the folder.
		if DirAccess.make_dir_absolute("res://%s.taken" % id) == OK:
			printerr("@character %s" % id)
			_play(JSON.parse_string(FileAccess.get_file_as_string("res://%s.plan" % id)))
	printerr("@character none")
	quit(0)
	return true


func _play(plan: Dictionary) -> void:
	_recorded = []
	_faults = []
	var played := {faults = [], has_whole_tree = false, fight = []}
	if plan.has("model_path"):
		_play_own_scene(plan)
	elif _open(plan.scene, plan.points):
		var tree := BareTree.new(_scene.get_node("AnimationTree"), plan.tick_rate, _record)
		played.has_whole_tree = tree.play(plan.tree)
		_faults += tree.faults + Skins.faults(_scene.get_node("Model"), plan.skins)
		if played.has_whole_tree and _open_driver(plan):
			_drive(plan.drives)
			if plan.fight and _open_driver(plan):
				played.fight = _fight(plan.fight)
	played.faults = _faults
	_packed_scenes.clear()
	_save("res://%s.f32" % plan.id, _recorded.to_byte_array())
	_save("res://%s.json" % plan.id, JSON.stringify(played, "", false, true).to_utf8_buffer())


func _save(path: String, bytes: PackedByteArray) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


func _play_own_scene(plan: Dictionary) -> void:
	_instantiate(plan.scene)
	if _scene == null or not _scene.has_node(plan.model_path):
		_faults.append("Godot can't load %s with its model" % plan.scene.get_file())
		return
	for tree: AnimationTree in _scene.find_children("*", "AnimationTree", true, false):
		tree.active = false
	root.add_child(_scene)
	var model := _scene.get_node(plan.model_path)
	if _find_points(model, plan.points):
		_faults += OwnScene.play(model, plan, _record)


func _instantiate(path: String) -> void:
	if _scene:
		_scene.free()
	var packed := load(path) as PackedScene
	_packed_scenes.append(packed)
	_scene = packed.instantiate() if packed else null


func _open(path: String, points: Array) -> bool:
	_instantiate(path)
	if _scene == null or not _scene.has_node("Model") or not _scene.has_node("AnimationTree"):
		_faults.append("Godot can't load %s with its Model and AnimationTree" % path.get_file())
		return false
	_scene.set("automatic", false)
	root.add_child(_scene)
	return _find_points(_scene.get_node("Model"), points)


func _find_points(model: Node, points: Array) -> bool:
	var faults_before := _faults.size()
	_markers = []
	var nodes := model.find_children("*", "Node3D", true, false)
	for point: Dictionary in points:
		var offset := DriverReplay.vector(point.offset)
		var skeletons := nodes.filter(
			func(n: Node) -> bool: return n is Skeleton3D and n.find_bone(point.bone) >= 0
		)
		var named := nodes.filter(func(n: Node) -> bool: return n.name == point.bone)
		if skeletons:
			_markers.append(Marker.new(skeletons[0], skeletons[0].find_bone(point.bone), offset))
		elif named:
			_markers.append(_node_marker(named[-1], offset))
		else:
			_faults.append('the model has no bone "%s" in Godot' % point.bone)
	return _faults.size() == faults_before


func _open_driver(plan: Dictionary) -> bool:
	if not _open(plan.fighter, plan.points):
		return false
	if _scene.get("playhead") == null:
		_faults.append("the fighter scene's driver did not start")
		return false
	_drivers[_scene.get_script()] = true
	# Expressions are about the game, which isn't here. The second is how 0.1.0 held them.
	_scene.set("evaluates_expressions", false)
	_scene.set("_guarded", {})
	return true


# A BoneAttachment3D follows its bone only at the end of a frame, so go by the bone.
func _node_marker(node: Node3D, offset: Vector3) -> Marker:
	var above: Node = node
	while above and above is not BoneAttachment3D:
		above = above.get_parent()
	if above == null:
		return Marker.new(node, -1, offset)
	var marker := Marker.new(above.get_parent(), above.bone_idx, offset)
	marker.attachment = above
	marker.attached = node
	return marker


func _record() -> void:
	for marker in _markers:
		var point := marker.offset
		if marker.attachment:
			point = marker.attachment.to_local(marker.attached.to_global(point))
		if marker.bone >= 0:
			point = (marker.holder as Skeleton3D).get_bone_global_pose(marker.bone) * point
		_recorded.append(marker.holder.global_transform * point)


# Godot's bones, then the reader's points.
func _record_driver() -> void:
	_record()
	_recorded.append_array(_scene.points)


func _drive(drives: Array) -> void:
	for drive: Dictionary in drives:
		_scene.seek(drive.source, drive.start)
		_scene.blend_position = Vector2(drive.at[0], drive.at[1])
		for tick in drive.ticks:
			_scene.advance()
			if tick == 0 and drive.to != null:
				_scene.play(drive.to)
			_record_driver()


# Returns each step's result. The poses are recorded as in a drive.
func _fight(steps: Array) -> Array:
	var replay := DriverReplay.new([_scene])
	var results := []
	for step: Array in steps:
		if step[0] == "look":
			results.append(replay.describe(step[1]))
			_record_driver()
		else:
			results.append(replay.run(step[0], step[1], step[2]))
	return results
