-- An NPC's options: its team, sight and body.
-- The perception holds them, and the fog's explorer and stalker are kept in step.
local check = require "prowl.check"
local space = require "prowl.world.space"

local settings = { MOST_TEAMS = 64 }

local SIGHT_TYPES = { radius = check.numbers("a positive number", 1e-15, math.huge) }
local SIGHT =
  check.schema("radius:radius angle:cone height:distance mode:circular|basic|accurate", SIGHT_TYPES, "sight.")

---The options that world:spawn and npc:set share, for check.schema.
settings.OPTIONS = "team:team sight:sight height:length visibility:distance blind:flag ignored:flag shares:flag"
  .. " squad:squad silenced:flag"

---@type table<string, prowl.OptionType>
settings.types = {
  team = check.numbers("a whole number from 1 to " .. settings.MOST_TEAMS, 1, settings.MOST_TEAMS, true),
  squad = check.type(
    "a squad's name, or false",
    function(value) return value == false or type(value) == "string" and #value > 0 and #value <= 64 end
  ),
  sight = {
    "a table of options, or false",
    function(value)
      if type(value) == "table" or value == false then return value end
      return nil, ("write sight = { radius = %.14g }"):format(type(value) == "number" and value or 10)
    end,
  },
}

---Checks `given.sight`, and puts a copy in its place.
---@param name string
---@param given table
---@param needs_radius boolean
---@param depth? integer
function settings.read_sight(name, given, needs_radius, depth)
  if not given.sight then return end
  depth = 1 + (depth or 0)
  given.sight = check.read(name, given.sight, SIGHT, depth)
  if needs_radius then check.value(name, "sight.radius", given.sight.radius, SIGHT_TYPES.radius, depth) end
end

---The options of npc:set.
settings.CHANGES = check.schema(settings.OPTIONS, settings.types)
local OWN_OPTIONS = check.schema(settings.OPTIONS .. " memory:table behaviour:any", settings.types)

-- For options that are looked for in the wrong place.
local SPAWN_REMEDIES = {
  x = "write position = { x, y }",
  y = "write position = { x, y }",
  z = "write position = { x, y, z }",
  angle = "write sight = { angle = ... } for its cone, or heading = ... for the way it faces",
  fov = "write sight = { angle = ... }",
  range = "write sight = { radius = ... }",
  name = "write id = ...",
}
settings.CHANGES.remedies =
  { behaviour = "call npc:set_behaviour", position = "call npc.agent:teleport or set_position" }
for key in ("radius speed acceleration turn_rate clearance priority costs keys doors driven heading"):gmatch "%S+" do
  settings.CHANGES.remedies[key] = ("call npc.agent:set { %s = ... }"):format(key)
end

---Parts the options of a spawn into the NPC's own, which it checks, and its agent's.
---@param name string
---@param options table
---@return table own, table agents
function settings.split_options(name, options)
  local own, agents = {}, {}
  for key, value in next, options do
    if SPAWN_REMEDIES[key] then check.fail(name, ("unknown option '%s'; %s"):format(key, SPAWN_REMEDIES[key]), 1) end
    if key == "heading" and space.is_finite(value) and math.abs(value) <= 720 then
      check.value(name, key, value, "angle", 1)
    end
    local part = OWN_OPTIONS.types[key] and own or agents
    part[key] = value
  end
  own = check.read(name, own, OWN_OPTIONS, 1)
  settings.read_sight(name, own, true, 1)
  return own, agents
end

---Hands an agent's options to the crowd. A complaint about an unknown one lists an NPC's options too.
---@param name string
---@param native function
---@param owner any
---@param options table
---@return any, any
function settings.call_crowd(name, native, owner, options)
  local ok, result, reason = pcall(native, owner, options)
  if ok then return result, reason end
  local key, known = tostring(result):match "unknown option '(.-)'.-; use (.*)"
  if not key then check.relay(name, result, 1) end
  local keys = {}
  for word in (known .. '"' .. table.concat(OWN_OPTIONS.keys, '" "') .. '"'):gmatch '"([%w_]+)"' do
    keys[#keys + 1] = word
  end
  check.unknown(name, key, keys, 1)
end

---Copies into an NPC's fields what behaviours and drawing read often.
---@param npc prowl.Npc
function settings.mirror(npc)
  local team, radius, angle, _, _, _, _, blind, ignored = npc.world.perception:settings(npc.slot)
  npc.team, npc.blind, npc.ignored = team, blind, ignored
  if radius == 0 then
    npc.sight = false
  else
    npc.sight = npc.sight or {}
    npc.sight.radius, npc.sight.angle = radius, angle < 2 * math.pi and angle or nil
  end
end

local function join(npc, role, add, options)
  options.id, options.agent, options.team = role .. " " .. npc.key, npc.agent, npc.team
  npc[role] = add(npc.world.fog, options)
  npc.world.owners[npc[role]] = npc
end

---@param npc prowl.Npc
---@param role "agent"|"explorer"|"stalker"
function settings.drop_part(npc, role)
  local part = npc[role]
  if not part then return end
  npc.world.owners[part] = nil
  pcall(part.remove, part) -- the game may have removed it
end

-- Changes only what was named, so that the rest stays as the game may have set it.
local function follow_in_fog(npc, given, was_team)
  local fog, sight = npc.world.fog, given.sight or {}
  local height, eye_height = npc.world.perception:heights(npc.slot, npc.agent:radius())
  local team, is_taller = npc.team ~= was_team and npc.team or nil, given.height or sight.height
  if not (fog.set_zone and npc.world.dimensions == 3) then height = nil end
  if not npc.stalker then
    join(npc, "stalker", fog.add_stalker, { height = height })
  elseif team or is_taller then
    npc.stalker:set { team = team, height = is_taller and height }
  end
  local radius = npc.sight and (npc.blind and 0 or npc.sight.radius)
  if not radius then
    settings.drop_part(npc, "explorer")
    npc.explorer = nil
  elseif not npc.explorer then
    join(
      npc,
      "explorer",
      fog.add_explorer,
      { radius = radius, angle = sight.angle, height = eye_height, mode = sight.mode }
    )
  elseif team or is_taller or given.sight or given.blind ~= nil then
    npc.explorer:set {
      team = team,
      radius = radius,
      angle = sight.angle,
      height = is_taller and eye_height,
      mode = sight.mode,
    }
  end
end

local function given_or(value, present)
  if value == nil then return present end
  return value
end

local NO_SIGHT, SAME_SIGHT = { radius = 0 }, {}

---Changes the settings that are named, which must have been checked.
---@param npc prowl.Npc
---@param given table
function settings.change(npc, given)
  local world, slot = npc.world, npc.slot
  local perception, sight = world.perception, given.sight == false and NO_SIGHT or given.sight or SAME_SIGHT
  local team, radius, angle, eye_height, through_walls, height, visibility, blind, ignored, shares =
    perception:settings(slot)
  if radius == 0 and sight.radius then
    angle, eye_height = 2 * math.pi, nil
    through_walls = world.fog and world.fog:settings().mode == "circular"
  end
  perception:set(
    slot,
    given.team or team,
    sight.radius or radius,
    sight.angle or angle,
    sight.height or eye_height,
    given_or(sight.mode and sight.mode == "circular", through_walls),
    given.height or height,
    given.visibility or visibility,
    given_or(given.blind, blind),
    given_or(given.ignored, ignored),
    given_or(given.shares, shares)
  )
  settings.mirror(npc)
  if sight.radius then npc.range = math.min(npc.sight and sight.radius or 20 * npc.agent:radius(), world.extent) end
  if npc.team ~= team or given.shares ~= nil then world.wakes[slot] = 0 end
  if not world.fog then return end
  follow_in_fog(npc, given, team)
  perception:tie(slot, npc.agent, npc.explorer, npc.stalker)
end

return settings
