-- Makes each of a level's objects into what its class says: an NPC, a route, a door and so on.
local B = require "prowl.behaviour"
local Properties = require "prowl.import.level.properties"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"
local routes = require "prowl.import.level.routes"

local populate = {}

local SYNONYMS = { patrol = "route", smart_object = "smart_object" }
SYNONYMS["smart object"], SYNONYMS.smartobject = "smart_object", "smart_object"

---@class prowl.level.Item
---@field object prowl.NamedShape
---@field class string one of Prowl's
---@field given prowl.level.Properties
---@field id? string its name, where nothing else that takes an id has that

---@class prowl.level.Builder
---@field world prowl.World
---@field unit number
---@field options table
---@field roles table<string, table<string, integer>> how many of each squad have each
---@field stock table<string, prowl.Behaviour>
---@field costs table<string, number|false> of the areas that state one
---@field prefix? string of ids, in a world of several maps
---@field items table<any, prowl.level.Item> by the editor's id, and by name
---@field lines table<string, prowl.level.Item> those that may be routes, by name

---For an object that cannot be what its class says. The game may have its own use for that word.
---@param item prowl.level.Item
---@param cause string
---@return any # nothing, since it raises
local function refuse_class(item, cause)
  local remedy = ("to leave such objects to the game, set classes[%q] = false"):format(item.object.class:sub(1, 60))
  return data.fail(item.given.place, "%s", item.object.class == "" and cause or cause .. "; " .. remedy)
end

---The game's own behaviour by its name, or a stock one, which is shared and which a save holds whole.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@param patrol table?
---@return string|prowl.Behaviour|nil
local function behaviour_of(builder, item, patrol)
  local world, named = builder.world, item.given:text "behaviour"
  local wanted = named or item.object.class
  for _, name in ipairs { wanted, data.fold(wanted), not named and item.class } do
    if world.behaviours[name] and item.class ~= "player" then return name end
  end
  if named and item.class ~= "player" then
    data.fail(item.given.place, "its behaviour \"%s\" is not in the option 'behaviours'", named:sub(1, 60))
  end
  if item.class == "player" or (builder.options.defaults or {}).behaviour then return nil end
  local tag = item.given:word "use"
  local key = ("%s %s %.17g %s"):format(
    item.class,
    patrol and patrol.order or "",
    patrol and patrol.wait or 0,
    tag or ""
  )
  if not builder.stock[key] then
    local routine = patrol and B.patrol(patrol) or item.class == "guard" and B.guard() or B.wander()
    if tag then routine = B.priority { B.use(tag), routine } end
    builder.stock[key] = item.class == "guard"
        and B.priority { B.chase { suspicion = 1 }, B.notice(), B.search(), B.investigate(), routine }
      or routine
  end
  return builder.stock[key]
end

---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return table|false|nil
local function sight_of(builder, item)
  local given, default = item.given, (builder.options.defaults or {}).sight
  local sight = { radius = given:length "sight", angle = given:angle "sight_angle" }
  if sight.radius == 0 then return false end
  if not (sight.radius or sight.angle) and (default ~= nil or item.class == "npc") then return default end
  local usual = { radius = 7 * builder.unit, angle = item.class ~= "player" and 100 / 180 * math.pi or nil }
  return data.merged(default or usual, sight)
end

---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return number?
local function heading_of(builder, item)
  local heading = item.given:angle "heading"
  return heading and (builder.options.flip_y and -heading or heading) or item.object.heading
end

---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return prowl.Npc
local function spawn(builder, item)
  local object, given, is_player = item.object, item.given, item.class == "player"
  local route, patrol = routes.of_npc(builder, item)
  local is_line = route and object[1] and not object.points and not object.tile
  local options = { id = item.id, position = is_line and object[1] or object.centre, driven = is_player or nil }
  options.team = given:number "team" or (is_player and 1) or (builder.options.defaults or {}).team or 2
  options.radius, options.speed, options.height = given:length "radius", given:length "speed", given:length "height"
  options.keys, options.sight = given:names "keys" or given:names "key", sight_of(builder, item)
  options.heading = heading_of(builder, item)
  options.memory = data.merged(object.properties, { route = route, class = object.class })
  options.behaviour = behaviour_of(builder, item, patrol)
  options.squad = given:text "squad"
  local leads, role = given:flag "leader", given:text "role"
  if (leads or role) and not options.squad then
    data.fail(given.place, "a leader or a role needs the property 'squad'")
  end
  local npc = builder.world:spawn(options) or refuse_class(item, "it does not stand on walkable ground")
  if leads then builder.world:set_squad(options.squad, { leader = npc }) end
  if role then
    local roles = builder.roles[options.squad] or {}
    builder.roles[options.squad], roles[role] = roles, (roles[role] or 0) + 1
    builder.world:set_squad(options.squad, { roles = roles })
    if not npc:claim(role) then data.fail(given.place, "its role is taken; for a leader, use the property 'leader'") end
  end
  return npc
end

---A line is given a little thickness.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return prowl.Shape
local function shape_of(builder, item)
  local object, slack = item.object, builder.unit / 16
  if object.kind == "point" or (object.kind == "polyline" and #object ~= 2) then
    refuse_class(item, ("a %s needs a rectangle, an ellipse, a polygon or one straight line"):format(item.class))
  end
  local shape = data.merged(object)
  shape.see_through = nil
  if object.bottom then -- a floor is never quite where it was modelled
    shape.bottom, shape.top = object.bottom - 4 * slack, math.max(object.top, object.bottom + 4 * slack)
  end
  if object.kind ~= "polyline" then return shape end
  local a, b, across = object[1], object[2], #object[1]
  local x, y = core.math.direction(core.math.heading(a[across] - b[across], b[1] - a[1]))
  for i, side in ipairs { slack, slack, -slack, -slack } do
    shape[i] = data.merged(((i == 1 or i == 4) and a or b) --[[@as table]])
    shape[i][1], shape[i][across] = shape[i][1] + side * x, shape[i][across] + side * y
  end
  return shape
end

---@type table<string, fun(builder: prowl.level.Builder, item: prowl.level.Item): any>
local MAKERS = { guard = spawn, npc = spawn, player = spawn }

function MAKERS.route(builder, item) return (routes.points(builder, item)) end

function MAKERS.door(builder, item)
  local given = item.given
  local options = { id = item.id, keys = given:names "keys" or given:names "key", open_time = given:number "open_time" }
  options.state = given:word "state" or given:flag "open" and "open" or given:flag "locked" and "locked" or nil
  options.shut_behind, options.see_through = given:flag "shut_behind", given:flag "see_through"
  options.muffling = given:number "muffling"
  return builder.world.zone:add_door(shape_of(builder, item), options)
end

function MAKERS.link(builder, item)
  local given, centre = item.given, item.object.centre
  local to, points = routes.referred(builder, item, "to"), routes.listed_points(builder, item, "to")
  points = (to or points) and { centre, to and to.object.centre or points and points[#points] }
    or routes.own_line(builder, item)
  if not points then return refuse_class(item, "a link needs a line, or the property 'to'") end
  local link =
    { id = item.id, from = points[2] and points[1] or centre, to = points[#points], kind = given:text "kind" }
  link.both_ways, link.enabled, link.cost = given:flag "both_ways" ~= false, given:flag "enabled", given:length "cost"
  link.capacity, link.duration, link.speed = given:number "capacity", given:number "duration", given:length "speed"
  for _, key in ipairs { "from", "to" } do
    local x, y, z = builder.world.zone:nearest(link[key], builder.unit)
    if not (x or builder.prefix) then data.fail(given.place, "an end of it is not on walkable ground") end
    if x then link[key] = { x, y, z } end
  end
  return builder.world.zone:add_link(link)
end

---@param given prowl.level.Properties
---@param known number|false|nil
---@return number|false|nil
local function cost_of(given, known)
  if given.values.cost == nil then return known end
  if data.fold(tostring(given.values.cost)) == "false" then return false end
  local cost = given:number "cost" --[[@as number]]
  if not (cost >= 1e-3 and cost <= 1e6) then given:refuse("cost", "from 0.001 to 1e6, or false") end
  if known ~= nil and known ~= cost then given:refuse("cost", "the same for all areas of one kind") end
  return cost
end

function MAKERS.area(builder, item)
  local kind = item.given:text "kind" or item.object.name
  if kind == "" then data.fail(item.given.place, "an area needs a name, or the property 'kind'") end
  builder.costs[kind] = cost_of(item.given, builder.costs[kind])
  return builder.world.zone:add_area(kind, shape_of(builder, item), { id = item.id })
end

function MAKERS.concealment(builder, item)
  return builder.world.zone:add_concealment(
    shape_of(builder, item),
    { id = item.id, depth = item.given:length "depth" }
  )
end

---It is used from the nearest ground, since furniture often blocks.
function MAKERS.smart_object(builder, item)
  local object, given, world = item.object, item.given, builder.world
  local tags = given:names "tags"
    or given:names "tag"
    or { SYNONYMS[data.fold(object.class)] and object.name or object.class }
  for i, tag in ipairs(tags) do
    tags[i] = data.fold(tag):gsub("[ -]", "_")
  end
  if tags[1] == "" then data.fail(given.place, "a smart object needs a name, or the property 'tags'") end
  local options =
    { id = item.id, tags = tags, slots = {}, duration = given:number "duration", queue = given:number "queue" }
  options.team, options.enabled = given:number "team", given:flag "enabled"
  options.message, options.range = given:text "message", given:length "range"
  local is_line = object.kind == "polyline" and not object.points or (object.points or {})[1]
  local places = routes.listed_points(builder, item, "slots") or is_line and routes.points(builder, item)
  for i, place in ipairs(places or { object.centre }) do
    local position = { world.zone:nearest(place, 2 * builder.unit) }
    if not position[1] then data.fail(given.place, "there is no walkable ground near it") end
    options.slots[i] = { position = position, heading = heading_of(builder, item) }
  end
  return world:add_object(options)
end

function MAKERS.squad(builder, item)
  local given, name = item.given, item.object.name
  if name == "" then data.fail(given.place, "a squad needs a name") end
  local options = { news = given:word "news", range = given:length "range", delay = given:number "delay" }
  options.tokens = given:number "tokens"
  builder.world:set_squad(name, options)
  return name
end

local IS_NPC = data.set_of "guard npc player"

---@param classes? table<string, string|table> the game's own
---@return fun(object: table): string?, table? classify gives Prowl's class for an object, and its default properties
function populate.classifier(classes)
  local own = {}
  for name, meaning in pairs(classes or {}) do
    own[data.fold(name)] = type(meaning) == "table" and meaning or { class = meaning }
  end
  return function(object)
    for i = 0, #(object.tags or {}) do
      local name = data.fold(i == 0 and object.class or object.tags[i])
      local class = own[name] and own[name].class
      if class == false then return nil end
      class = class or SYNONYMS[name] or name
      if MAKERS[class] then return class, own[name] end
    end
    for name, value in pairs(object.properties) do
      if type(name) == "string" and data.fold(name):find "^behaviou?r$" and value ~= "" then return "npc" end
    end
  end
end

---@param name any
---@return boolean
function populate.is_class(name) return MAKERS[name] ~= nil end

---What is misuse in a program is bad data in a level.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return any
local function make(builder, item)
  local ok, made, message = pcall(MAKERS[item.class], builder, item)
  if ok and made then return made end
  if not ok and (type(made) ~= "string" or made:find "not enough memory$") then error(made, 0) end
  return data.fail(
    item.given.place,
    "%s",
    ok and tostring(message) or made:match "%f[%a][%a_]+[.:][%a_.]+: (.*)" or made
  )
end

---@param source prowl.level.Source
---@param classify fun(object: table): string?, table?
---@param builder prowl.level.Builder
---@return prowl.level.Item[]
local function list_items(source, classify, builder)
  local list, counts = {}, {}
  for i, object in ipairs(source.objects) do
    local class, defaults = classify(object)
    local title = object.name ~= "" and ('"%s"'):format(object.name:sub(1, 60)) or object.class:sub(1, 60)
    local place = ("%s: %s (%s)"):format(source.place, title, tostring(object.id or i):sub(1, 40))
    local scale = builder.options.scale or 1
    list[i] = {
      object = object,
      class = class,
      given = Properties.new(place, scale, defaults or {}, class and object.properties or {}),
    }
    for _, key in ipairs { data.fold(object.name), object.id == object.id and object.id or nil } do
      builder.items[key] = builder.items[key] or list[i]
    end
    if class == "route" or not class and object[1] then
      builder.lines[data.fold(object.name)] = builder.lines[data.fold(object.name)] or list[i]
    elseif class and class ~= "squad" then
      counts[object.name] = (counts[object.name] or 0) + 1
    end
  end
  for _, item in ipairs(list) do
    local name = item.object.name
    if name ~= "" and counts[name] == 1 then item.id = (builder.prefix or "") .. name end
  end
  return list
end

---Makes the objects, and lists them in the level. One that a restored save has brought is only listed.
---@param level prowl.Level
---@param source prowl.level.Source
---@param classify fun(object: table): string?, table?
---@param options table
---@param is_made? boolean
function populate.level(level, source, classify, options, is_made)
  local world = level.world
  local builder = { world = world, unit = source.unit, options = options, items = {}, stock = {}, roles = {} }
  builder.costs, builder.prefix, builder.lines = level.costs, source.prefix, {}
  local items, made = list_items(source, classify, builder), {}
  for _, is_npc in ipairs { false, true } do -- the ground is complete before anyone stands on it
    for i, item in ipairs(items) do
      if item.class and (IS_NPC[item.class] or false) == is_npc then
        local owner = is_npc and world or world.zone
        made[i] = (not is_made or item.class == "route") and make(builder, item) or item.id and owner:get(item.id)
      end
    end
  end
  for i, item in ipairs(items) do
    local object, name = item.object, item.object.name
    local is_plain = name == "" and object.class == "" and not object.tile and not next(object.properties)
    if not (item.class or is_plain) then table.insert(level.objects, object) end
    if item.class == "player" then level.player = level.player or made[i] end
    if name ~= "" then level.named[name] = level.named[name] or made[i] or object end
  end
  if next(level.costs) then
    for npc in world:each() do
      npc.agent:set { costs = data.merged(level.costs, npc.agent:settings().costs or {}) }
    end
  end
  level.note = level.note or source.note
end

return populate
