extends SceneTree
## Plays each N.plan that plans.json lists, and records where Godot's bones are on each tick.
## For each character it writes N.f32 (the positions) and, last of all, N.json (the rest).

const BareTree := preload("bare_tree.gd")
const DriverReplay := preload("driver_replay.gd")
const OwnScene := preload("own_scene.gd")
const Skins := preload("skins.gd")

var _scene: Node
var _readers: Array[Array]
var _recorded: PackedVector3Array
var _faults: Array[String]
# Godot would load and compile these again if nothing held them.
var _packed_scenes: Array[PackedScene] = []
var _drivers: Dictionary[Script, bool] = {}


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


func _play(character: Dictionary) -> void:
	_recorded = []
	_faults = []
	var played := {faults = [], has_whole_tree = false, fight = []}
	if character.has("model_path"):
		_play_own_scene(character)
	elif _open(character.scene, character.points):
		var tree := BareTree.new(_scene.get_node("AnimationTree"), character.tick_rate, _record)
		played.has_whole_tree = tree.play(character.tree)
		_faults += tree.faults + Skins.faults(_scene.get_node("Model"), character.skins)
		if played.has_whole_tree and _open_driver(character):
			_drive(character.drives)
			if character.fight and _open_driver(character):
				played.fight = _fight(character.fight)
	played.faults = _faults
	_packed_scenes.clear()
	FileAccess.open("res://%s.f32" % character.id, FileAccess.WRITE).store_buffer(
		_recorded.to_byte_array()
	)
	FileAccess.open("res://%s.json" % character.id, FileAccess.WRITE).store_string(
		JSON.stringify(played, "", false, true)
	)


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
	_readers = []
	var nodes := model.find_children("*", "Node3D", true, false)
	for point: Dictionary in points:
		var offset := Vector3(point.offset[0], point.offset[1], point.offset[2])
		var skeletons := nodes.filter(
			func(n: Node) -> bool: return n is Skeleton3D and n.find_bone(point.bone) >= 0
		)
		var named := nodes.filter(func(n: Node) -> bool: return n.name == point.bone)
		if skeletons:
			_readers.append([skeletons[0], skeletons[0].find_bone(point.bone), offset])
		elif named:
			_readers.append(_node_reader(named[-1], offset))
		else:
			_faults.append('the model has no bone "%s" in Godot' % point.bone)
	return _faults.size() == faults_before


func _open_driver(character: Dictionary) -> bool:
	if not _open(character.fighter, character.points):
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
func _node_reader(node: Node3D, offset: Vector3) -> Array:
	var above: Node = node
	while above and above is not BoneAttachment3D:
		above = above.get_parent()
	return (
		[above.get_parent(), above.bone_idx, offset, above, node] if above else [node, -1, offset]
	)


func _record() -> void:
	for reader in _readers:
		var point: Vector3 = reader[2]
		if reader.size() > 3:
			point = reader[3].to_local(reader[4].to_global(point))
		if reader[1] >= 0:
			point = reader[0].get_bone_global_pose(reader[1]) * point
		_recorded.append(reader[0].global_transform * point)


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
