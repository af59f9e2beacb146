-- Crowds and fogs: adding members, orders, updates, saving and restoring.
local prowl = require "prowl"
local support = require "spec.allocation.support"

local function crowd_of_two()
  local zone = support.yard()
  zone:add_link { from = { 4, 3 }, to = { 8, 3 } }
  local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.3, speed = 8 } })
  crowd:add({ position = { 1, 3 } }):move_to(11, 4)
  crowd:add({ position = { 11, 6 }, id = "scout" }):move_to(1, 6)
  return crowd
end

local function walking_crowd()
  local crowd = crowd_of_two()
  crowd:update(0.1)
  return crowd
end

local function look(subject, result)
  if type(result) == "userdata" and result.encode then subject = result end
  return subject:encode() .. (type(result) == "string" and result or "")
end

-- An update that fails may have let some time pass, so what must hold is that everyone still arrives.
local ARRIVING = {
  settle = function(crowd)
    for _ = 1, 4 do
      crowd:update(1)
    end
  end,
  look = function(crowd)
    local scout = crowd:get "scout"
    return support.describe(crowd:get(1):state(), scout:state(), scout:position() < 2)
  end,
}

local cases, add = support.cases(walking_crowd, look)

local function update(subject) return subject:update(0.1) or true end
local SAVED_CROWD = crowd_of_two()
SAVED_CROWD:add({ position = { 3, 7 }, id = "third", costs = { mud = 2 } }):wander()
SAVED_CROWD:update(0.2)
SAVED_CROWD = SAVED_CROWD:encode()

add("crowd.new", function(zone) return prowl.crowd.new(zone, { threads = 2 }) end, { make = support.yard })
add("crowd:add", function(crowd) return crowd:add { position = { 2, 7 }, id = "new", costs = { mud = 2 } } end)
add("agent:set", function(crowd) return crowd:get(1):set { clearance = 0.3, costs = { mud = 2 } } or true end)
add("crowd:move_group", function(crowd) return crowd:move_group({ crowd:get(1), crowd:get "scout" }, 3, 7) or true end)
add("crowd queries", function(crowd) return { crowd:near(1, 3, 20), crowd:positions(), crowd:get(1):path() } end)
add("crowd:encode", function(crowd) return crowd:encode() end)
add("crowd:restore", function(crowd) return crowd:restore(SAVED_CROWD) end)
add("crowd.decode", function(crowd) return prowl.crowd.decode(SAVED_CROWD, { zone = crowd:zone() }) end)

local _, add_walk = support.cases(crowd_of_two, ARRIVING.look, cases)
add_walk("crowd:update", function(crowd) return crowd:update(1) or true end, ARRIVING)
add_walk("crowd:update after a change", update, {
  settle = ARRIVING.settle,
  make = function()
    local crowd = walking_crowd()
    crowd:zone():add_obstacle { x = 7, y = 5.5, width = 1, height = 1.5 }
    return crowd
  end,
})

local function people(fog)
  fog:add_explorer { position = { 1, 3 }, radius = 6, mode = "accurate" }
  fog:add_explorer { position = { 9, 3 }, radius = 4, team = 3, id = "tower" }
  fog:add_stalker { position = { 2.5, 2.5 }, id = "thief", linger = 1 }
  return fog
end

local function zone_fog(zone) return prowl.fog.new { zone = zone or support.yard(), cell_size = 1, fade = 0.05 } end
local function seeing_fog(zone)
  local fog = people(zone_fog(zone))
  fog:update(0.1)
  return fog
end

local SAVED_FOG = seeing_fog()
SAVED_FOG:add_stalker { position = { 9, 4 }, id = "another" }
SAVED_FOG:set_height(2, 2, 1)
SAVED_FOG:share(1, 4, true)
SAVED_FOG = SAVED_FOG:encode()

_, add = support.cases(seeing_fog, look, cases)
add("fog.new on a zone", zone_fog, { make = support.yard })
add("fog.new on a grid", function(grid) return prowl.fog.new { grid = grid, async = true, threads = 2 } end, {
  make = support.grid,
  look = function(_, fog) return fog and fog:encode() or "" end,
})

-- A team that a failed call began to use stays in the save, though nothing else shows it.
local SHOWN = {
  look = function(fog)
    fog:update(0.1)
    return support.describe(fog:get "a", fog:is_shared(6, 7), fog:pixels { team = 5 }, fog:pixels())
  end,
}
local EXPLORER = { position = { 2, 2 }, radius = 3, team = 5, id = "a" }
add("fog:add_explorer", function(fog) return fog:add_explorer(EXPLORER) end, SHOWN)
add("fog:add_stalker", function(fog) return fog:add_stalker { position = { 2, 2 }, id = "b" } end)
add("fog:set_height", function(fog) return fog:set_height(3, 3, 2) or true end)
add("fog:share", function(fog) return fog:share(6, 7, true) or true end, SHOWN)
add("fog:reveal", function(fog) return fog:reveal(support.CRATE, 6) or true end)
add("stalker:reveal", function(fog) return fog:get("thief"):reveal(1, 6) or true end)
add("fog:pixels", function(fog) return fog:pixels { blur = 1, layout = "overlay" } end)
add(
  "fog queries",
  function(fog) return { fog:sightings(), fog:get(1):seen_stalkers(), fog:line_of_sight(1, 1, 9, 4) } end
)
add("fog:encode", function(fog) return fog:encode() end)
add("fog:restore", function(fog) return fog:restore(SAVED_FOG) end)
add("fog.decode", function(zone) return prowl.fog.decode(SAVED_FOG, { zone = zone }) end, { make = support.yard })

-- An update that fails is caught up by the next.
local function sync(fog) fog:sync() end
local function sight(fog) return fog:pixels() .. fog:pixels { team = 3 } .. tostring(fog:get("thief"):is_visible()) end
local function add_update(name, make)
  add(name, function(fog) return update(fog) and fog:sync() or true end, { make = make, settle = sync, look = sight })
end

add_update("fog:update", function() return people(zone_fog()) end)
add_update(
  "fog:update on a worker",
  function() return people(prowl.fog.new { grid = support.grid(), async = true }) end
)
add_update("fog:update after a change", function()
  local zone = support.yard()
  local fog = seeing_fog(zone)
  zone:add_obstacle { x = 1.8, y = 1, width = 0.2, height = 5 }
  return fog
end)

return cases
