-- Searching, preparing, changing and saving a zone.
local prowl = require "prowl"
local support = require "spec.allocation.support"

local CRATE, WIDE, MUDDY = support.CRATE, { clearance = 0.3 }, { costs = { mud = 3 } }

local function look(zone) return support.describe_zone(zone) end
local cases, change = support.cases(support.yard, look)

-- A question changes nothing that shows, so its answer is the thing to compare.
local function ask(name, act, make)
  local function answer(zone, result) return support.describe(result, zone:find_path(1, 3, 11, 4)) end
  change(name, act, { look = answer, make = make })
end

local function furnished()
  local zone = support.yard()
  zone:add_obstacle(CRATE, { id = "crate" })
  zone:add_link { from = { 4, 3 }, to = { 8, 3 }, id = "link", kind = "jump" }
  return zone
end

local function prepared() return support.yard():prepare() end
local function find(options)
  return function(zone) return zone:find_path(1, 3, 11, 1, options) end
end

ask("find_path", find())
ask("find_path by funnel", find { method = "funnel" })
ask("find_path with costs", find(MUDDY))
ask("find_path with clearance", find(WIDE))
ask("find_path, partial and forbidden", find { partial = true, costs = { mud = false } })
ask("find_path with a link", find(), furnished)
ask("find_path when prepared", find(), prepared)
ask("find_path by a detour", find(), function()
  local zone = prepared()
  local path = zone:find_path(1, 3, 11, 1)
  local x, y = path:at(1.5)
  zone:add_obstacle { x = x - 0.2, y = y - 0.2, width = 0.4, height = 0.4 }
  return zone
end)
ask("reachable", function(zone) return zone:reachable(1, 3, 11, 4) end, furnished)

local TRIPS =
  { { from = { 1, 3 }, to = { 11, 4 } }, { from = { 1, 1 }, to = { 50, 4 } }, { from = { 8, 2 }, to = { 1, 7 } } }
ask("find_paths", function(zone) return zone:find_paths(TRIPS) end)
ask("find_paths on threads", function(zone) return zone:find_paths(TRIPS, { threads = 2 }) end)
ask("start_search", function(zone)
  local job = zone:start_search(1, 3, 11, 4)
  job:step(1)
  return job:result()
end)
ask("prepare", function(zone) return { zone:prepare():is_prepared() } end)
ask("prepare with an obstacle", function(zone) return { zone:prepare():is_prepared() } end, furnished)
ask("prepare in the background", function(zone) return { zone:prepare({ background = true }):sync():is_prepared() } end)
ask("start_prepare", function(zone)
  local job = zone:start_prepare()
  job:step(3)
  return { job:result():is_prepared() }
end)
ask("field", function(zone) return { zone:field({ 11, 4 }):direction(1, 3) } end, furnished)
ask("field with costs", function(zone) return { zone:field({ 11, 1 }, MUDDY):distance(1, 3) } end)
ask("find_cover", function(zone) return zone:find_cover({ 3, 7 }, { { 1, 3 } }, { spacing = 2 }) end)
ask(
  "point queries",
  function(zone) return { zone:group(1, 1), zone:wall_distance(2, 3), zone:random_point { seed = 1 } } end
)
ask("lists", function(zone) return { zone:triangles(), zone:walls(), zone:info().area } end)
ask("clamp_step out of an obstacle", function(zone) return { zone:clamp_step(2.5, 5.4, 9, 3) } end, furnished)
ask("encode", function(zone) return zone:encode { index = true, precision = 1 } end, furnished)
ask("encode as OBJ", function(zone) return zone:encode { format = "obj" } end)

change("add_obstacle", function(zone) return zone:add_obstacle(CRATE, { id = "crate" }) end, { make = prepared })
change("add_area", function(zone) return zone:add_area("water", CRATE) end)
change("add_link", function(zone) return zone:add_link { from = { 4, 3 }, to = { 8, 3 }, kind = "jump" } end)
change("obstacle:move_to", function(zone) return zone:get("crate"):move_to(4, 5, 1) end, { make = furnished })
change("obstacle:remove", function(zone) return not zone:get("crate"):remove() end, { make = furnished })

local TUNNEL, PLAN = { x = 4, y = 3, width = 9, height = 1.5 }, { walkable = support.PLAN.walkable, radius = 0.2 }
local function shrunken() return assert(prowl.zone.from_shapes(PLAN)) end
local function sloping()
  local vertices = { { 0, 0, 0 }, { 12, 0.2, 0 }, { 12, 0.2, 8 }, { 0, 0, 8 } }
  return assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } }, inset = 0.2 })
end
local function look_at_ground(zone)
  return zone:encode() .. support.describe(zone:info().polygons, zone:info().groups, ("%.9f"):format(zone:info().area))
end

for name, make in pairs { ["2D"] = shrunken, ["3D"] = sloping } do
  local piece, height = make(), name == "3D" and 0.1 or nil
  piece:add_door(CRATE, { id = "door", keys = "iron" })
  local function dig(zone) return zone:add_ground(TUNNEL, { id = "tunnel", area = "road", height = height }) end
  local east = { id = "east", offset = height and { 12, 0, 0 } or { 12, 0 } }
  local function attach(zone) return zone:attach(piece, east) end
  local function changed()
    local zone = make()
    assert(zone:add_obstacle(CRATE) and dig(zone) and attach(zone))
    return zone
  end
  local saved, whole = changed():encode_changes(), changed():encode()
  local function add(what, act, from) change(what .. " in " .. name, act, { make = from, look = look_at_ground }) end
  add("add_ground", dig, make)
  add("attach", attach, make)
  add("piece:remove", function(zone) return not zone:get("east"):remove() end, changed)
  add("set_level_enabled", function(zone) return zone:set_level_enabled(false) end, changed)
  add("encode_changes", function(zone) return zone:encode_changes() end, changed)
  add("restore_changes", function(zone) return zone:restore_changes(saved) end, make)
  add("decode of changed ground", function() return prowl.zone.decode(whole) end, make)
end

change("add_door", function(zone) return zone:add_door(CRATE, { keys = "iron" }) end)
ask("find_path with keys", find { keys = "iron", clearance = 0.3 }, function()
  local zone = support.yard()
  for door = 1, 2 do
    zone:add_door({ x = door + 1, y = 3, width = 0.1, height = 1 }, { keys = "iron" })
  end
  return zone
end)
ask("a stepper", function(zone)
  local stepper, positions = zone:stepper():clamp({ 1, 3, 2, 7 }, 1 / 3), { 10, 3, 2, 9, 11, 4 }
  return stepper:clamp(positions, 1 / 3) and positions
end)

ask("a clearance view after a change", find(WIDE), function()
  local zone = support.yard()
  zone:reachable(1, 3, 11, 4, WIDE)
  zone:add_obstacle(CRATE)
  return zone
end)

change("a field after a change", function(field) return { field:distance(1, 3) } end, {
  make = function()
    local zone = support.yard()
    local field = zone:field { 11, 4 }
    zone:add_obstacle { x = 3, y = 2, width = 1, height = 3 }
    return field
  end,
  look = function(field, result) return support.describe(result, field:direction(1, 3)) end,
})

return cases
