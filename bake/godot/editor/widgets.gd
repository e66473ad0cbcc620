@tool
extends RefCounted
## Controls, icons and colours in the editor's own theme and scale.

## By the manifest's key.
const COLOURS := {
	hurtboxes = Color(0.35, 0.8, 1.0),
	hits = Color(1.0, 0.36, 0.33),
	invulnerable = Color(0.45, 0.85, 0.5),
	cancel = Color(0.75, 0.55, 1.0),
	events = Color(1.0, 0.8, 0.3),
	pin = Color(1.0, 0.6, 0.25),
}


static func icon(name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(name, "EditorIcons")


static func colour(name: String) -> Color:
	return EditorInterface.get_editor_theme().get_color(name, "Editor")


static func scaled(pixels: float) -> float:
	return pixels * EditorInterface.get_editor_scale()


static func label(text: String) -> Label:
	var made := Label.new()
	made.text = text
	return made


static func tool_button(icon_name: String, tip: String, on_press: Callable, text := "") -> Button:
	var button := Button.new()
	button.theme_type_variation = &"FlatButton"
	button.text = text
	button.tooltip_text = tip
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(on_press)
	set_icon(button, icon_name)
	return button


## Gives a button an icon, which follows a change of the editor's theme.
static func set_icon(button: Button, icon_name: String) -> void:
	if not button.has_meta(&"icon"):
		button.theme_changed.connect(
			func() -> void: button.icon = icon(button.get_meta(&"icon")), CONNECT_DEFERRED
		)
	button.set_meta(&"icon", icon_name)
	button.icon = icon(icon_name)


## A drop-down whose width doesn't depend on its items.
static func chooser(tip: String, on_choice: Callable) -> OptionButton:
	var made := OptionButton.new()
	made.tooltip_text = tip
	made.fit_to_longest_item = false
	made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	made.custom_minimum_size.x = scaled(110)
	made.item_selected.connect(
		func(index: int) -> void: on_choice.call(made.get_item_metadata(index))
	)
	return made


## [param choices] has a text for each value.
static func fill(chooser_button: OptionButton, choices: Dictionary, chosen: Variant) -> void:
	chooser_button.clear()
	for value: Variant in choices:
		chooser_button.add_item(choices[value])
		chooser_button.set_item_metadata(chooser_button.item_count - 1, value)
	chooser_button.select(maxi(choices.keys().find(chosen), 0))


static func list() -> Tree:
	var tree := Tree.new()
	tree.theme_type_variation = &"TreeSecondary"
	tree.hide_root = true
	tree.size_flags_vertical = Control.SIZE_EXPAND_FILL
	tree.scroll_horizontal_enabled = false
	return tree


static func heading(tree: Tree, text: String) -> TreeItem:
	var item := tree.create_item(tree.get_root())
	item.set_text(0, text)
	item.set_selectable(0, false)
	item.set_custom_color(0, colour("font_disabled_color"))
	return item


## [param value] is the row's metadata.
static func row(parent: TreeItem, text: String, icon_name: String, value: Variant) -> TreeItem:
	var item := parent.create_child()
	item.set_text(0, text)
	item.set_icon(0, icon(icon_name))
	item.set_metadata(0, value)
	return item


## Selects the row that has this metadata, with no signal.
static func select_row(tree: Tree, value: Variant) -> void:
	tree.set_block_signals(true)
	tree.deselect_all()
	var item := tree.get_root()
	while item:
		if item.get_metadata(0) != null and item.get_metadata(0) == value:
			item.select(0)
			tree.scroll_to_item(item if item.get_index() else item.get_parent())
		item = item.get_next_in_tree()
	tree.set_block_signals(false)
