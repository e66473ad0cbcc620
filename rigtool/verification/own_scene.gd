extends RefCounted
## Plays each clip of a game's own model through its AnimationPlayer.


## Calls [param record] on each tick. Returns the faults.
static func play(model: Node, plan: Dictionary, record: Callable) -> Array[String]:
	var player := model.get_node_or_null("AnimationPlayer") as AnimationPlayer
	if player == null:
		return ["the model has no AnimationPlayer in Godot"]
	var skeletons := model.find_children("*", "Skeleton3D", true, false)
	var start: Node = skeletons[0] if plan.player_root == "skeleton" and skeletons else model
	var library := AnimationLibrary.new()
	var faults: Array[String] = []
	for clip: String in plan.frames:
		if not player.has_animation(clip):
			faults.append('the model has no clip "%s" in Godot' % clip)
			continue
		var animation: Animation = player.get_animation(clip).duplicate()
		animation.loop_mode = Animation.LOOP_NONE  # a loop would show its first frame for its last
		if start != model:
			_reroot(animation, model, start)
		library.add_animation(clip, animation)
	if faults:
		return faults
	if plan.player_root != null:
		player.root_node = player.get_path_to(start)
	player.add_animation_library("rigtool", library)
	player.active = true
	player.playback_default_blend_time = 0.0
	for clip: String in plan.frames:
		for frame in int(plan.frames[clip]):
			player.play("rigtool/" + clip)
			player.seek(frame / float(plan.tick_rate), true)
			record.call()
	return faults


# As a game must: make each path start at the skeleton. Those to the nodes above it lead nowhere.
static func _reroot(animation: Animation, model: Node, skeleton: Node) -> void:
	for track in range(animation.get_track_count() - 1, -1, -1):
		var path := animation.track_get_path(track)
		var node := model.get_node_or_null(NodePath(path.get_concatenated_names()))
		if node == null or node.is_ancestor_of(skeleton):
			animation.remove_track(track)
		elif path.get_subname_count() > 0:
			var parts := [skeleton.get_path_to(node), path.get_concatenated_subnames()]
			animation.track_set_path(track, "%s:%s" % parts)
		else:
			animation.track_set_path(track, skeleton.get_path_to(node))
