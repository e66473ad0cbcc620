extends SceneTree
## Godot's own retargeting, as tests/measure_footwork.py describes it in job.json.
##
## With "map", gives each model a BoneMap for its import. With "play", plays every clip on every
## body, and writes where its joints go.

const TICK_RATE := 60.0


func _initialize() -> void:
	await process_frame
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	if "map" in OS.get_cmdline_user_args():
		for file: String in job.maps:
			_write_import("res://" + file, job.maps[file])
	else:
		for body: String in job.bodies:
			_write_paths(body, job.packs, job.joints)
	quit()


func _write_import(file: String, bones: Dictionary) -> void:
	var map := BoneMap.new()
	map.profile = SkeletonProfileHumanoid.new()
	for role: String in bones:
		map.set_skeleton_bone_name(role, bones[role])
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(file, state)
	var scene := document.generate_scene(state)
	var skeleton := {"retarget/bone_map": map, "retarget/rest_fixer/fix_silhouette/enable": true}
	skeleton["retarget/rest_fixer/fix_silhouette/filter"] = [&"LeftFoot", &"RightFoot"]
	var nodes := {"PATH:AnimationPlayer": {"optimizer/enabled": false}}
	nodes["PATH:%s" % scene.get_path_to(_first(scene, "Skeleton3D"))] = skeleton
	var settings := ConfigFile.new()
	settings.set_value("params", "animation/fps", TICK_RATE)
	settings.set_value("params", "animation/trimming", true)
	settings.set_value("params", "animation/remove_immutable_tracks", false)
	settings.set_value("params", "nodes/use_name_suffixes", false)
	settings.set_value("params", "meshes/generate_lods", false)
	settings.set_value("params", "_subresources", {"nodes": nodes})
	settings.save(file + ".import")
	scene.free()


func _write_paths(body: String, packs: Array, joints: Array) -> void:
	var model := _instance(body)
	var skeleton: Skeleton3D = _first(model, "Skeleton3D")
	var paths := {}
	for pack: String in packs:
		var player: AnimationPlayer = _first(_instance(pack), "AnimationPlayer")
		for clip in player.get_animation_list():
			paths["%s/%s" % [pack, clip]] = _play(skeleton, player.get_animation(clip), joints)
	FileAccess.open("res://%s.json" % body, FileAccess.WRITE).store_string(JSON.stringify(paths))


func _play(skeleton: Skeleton3D, clip: Animation, joints: Array) -> Array[float]:
	var found: Array[float] = []
	skeleton.reset_bone_poses()
	for tick in ceili(clip.length * TICK_RATE) + 2:
		var time := minf(tick / TICK_RATE, clip.length)
		var travel := Vector3.ZERO
		for track in clip.get_track_count():
			var role := clip.track_get_path(track).get_concatenated_subnames()
			var bone := skeleton.find_bone(role)
			if clip.track_get_type(track) == Animation.TYPE_POSITION_3D:
				var place := clip.position_track_interpolate(track, time) * skeleton.motion_scale
				if bone >= 0:
					skeleton.set_bone_pose_position(bone, place)
				elif role == "Root":  # a game would move a body that has no root bone
					travel = place
			elif bone >= 0 and clip.track_get_type(track) == Animation.TYPE_ROTATION_3D:
				skeleton.set_bone_pose_rotation(bone, clip.rotation_track_interpolate(track, time))
		for joint: String in joints:
			var pose := skeleton.get_bone_global_pose(maxi(skeleton.find_bone(joint), 0))
			var at := skeleton.global_transform * (pose.origin + travel)
			found.append_array([at.x, at.y, at.z])
	return found


func _instance(file: String) -> Node:
	var scene: Node = (load("res://" + file) as PackedScene).instantiate()
	root.add_child(scene)
	return scene


func _first(scene: Node, type: String) -> Node:
	return scene.find_children("*", type, true, false)[0]
