-- Saved crowds and fogs, with the checksum repaired. Each is loaded anew, or over one that is in use.
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"

local zone = assert(prowl.zone.from_shapes {
  walkable = { { x = 0, y = 0, width = 40, height = 20 } },
  obstacles = { { x = 19, y = -1, width = 2, height = 16 } },
  walls = { { 8, 0, 8, 9 } },
  areas = { mud = { { x = 25, y = 5, width = 5, height = 10 } } },
})
zone:add_link { from = { 18, 3 }, to = { 22, 3 }, both_ways = true, kind = "window" }

local ORDERS = {
  function(agent) agent:move_to(38, 2) end,
  function(agent, first) agent:follow(first, 2) end,
  function(agent, first) agent:flee(first, 6) end,
  function(agent) agent:wander { radius = 4, pause = 0.2 } end,
  function(agent) agent:set_velocity(-1, 1) end,
}

local function busy_crowd(count, seconds, settings)
  local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3 } })
  for i = 1, count do
    local agent = crowd:add { position = { 18 - i, 3 }, id = i == 2 and "dog" or nil }
    agent:set(settings or {})
    ORDERS[i](agent, crowd:get(1))
  end
  crowd:update(seconds)
  return crowd
end

local crowd = busy_crowd(2, 0.1)

local function busy_fog(options)
  local fog = prowl.fog.new(options)
  fog:add_explorer { agent = crowd:get(1), radius = 9, angle = 4, mode = "accurate" }
  fog:add_explorer { position = { 3, 3 }, radius = 7, team = 3, id = "tower", height = 1 }
  fog:add_stalker { agent = crowd:get "dog", linger = 1 }
  fog:add_stalker({ position = { 5, 5 }, radius = 1.5 }):reveal(2, 4)
  fog:share(1, 3, true)
  fog:set_height(3, 4, 2)
  fog:update(0.1)
  return fog
end

local ON_ZONE = { zone = zone, cell_size = 2, fade = 0.5 }

-- A restore that is refused must leave no trace.
local function restore(target, bytes)
  local before = target:encode()
  if exercise.loaded(target:restore(bytes)) then return target end
  assert(target:encode() == before, "a refused restore changed something")
end

local function load_crowd(bytes)
  if #bytes % 4 == 0 then return restore(busy_crowd(2, 0), bytes) end
  return exercise.loaded(prowl.crowd.decode(bytes, { zone = zone }))
end

local function load_fog(bytes)
  if #bytes % 4 == 0 then return restore(busy_fog(ON_ZONE), bytes) end
  return exercise.loaded(prowl.fog.decode(bytes, { crowd = crowd, zone = #bytes % 4 == 1 and zone or nil }))
end

return {
  run = function(bytes)
    local is_fog = bytes:sub(1, 4) == "PFOG"
    local loaded = (is_fog and load_fog or load_crowd)(inputs.reseal(bytes))
    if loaded then exercise[is_fog and "fog" or "crowd"](loaded) end
  end,
  seeds = function()
    local seeds = inputs.read_all "spec/fixtures/crowd-1.bin spec/fixtures/fog-1.bin"
    seeds[#seeds + 1] = busy_crowd(5, 0.3):encode()
    seeds[#seeds + 1] = busy_crowd(1, 1):encode()
    seeds[#seeds + 1] = busy_crowd(2, 1, { links = "manual", clearance = 0.3, costs = { mud = 3 } }):encode()
    seeds[#seeds + 1] = busy_fog({ width = 70, height = 9 }):encode()
    for length = 1, 4 do -- an id of each length, for each way of loading
      local fog = busy_fog(ON_ZONE)
      fog:add_stalker { position = { 9, 4 }, id = ("x"):rep(length) }
      seeds[#seeds + 1] = fog:encode()
    end
    return seeds
  end,
  words = inputs.BINARY_WORDS,
}
