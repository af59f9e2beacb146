local V = require "spec.monkey.values"

local boolean, list, maybe, number, object = V.boolean, V.list, V.maybe, V.number, V.object
local one_of, options, record = V.one_of, V.options, V.record
local cell, length, point, seconds = V.cell, V.length, V.point, V.seconds

local behaviour, npc = object "Behaviour", object "NPC"
local key, role = one_of("alarm", "post"), one_of("lookout", "leader")
local tag, value = one_of("bed", "exit"), one_of(1, "north", { 1, 2 })

-- These make what they name, in every world that is still usable.
local function squad(monkey)
  for _, each in ipairs(monkey.stage.pools.NPC or {}) do
    pcall(each.set, each, { squad = "watch" })
  end
  for _, world in ipairs(monkey.stage.pools.World or {}) do
    pcall(world.set_squad, world, "watch")
  end
  return "watch"
end

local function id(monkey)
  for _, world in ipairs(monkey.stage.pools.World or {}) do
    pcall(world.add_object, world, { id = "cot", tags = "bed", position = point(monkey) })
  end
  return "cot"
end

local test = V.callback(true, false, 0.5)
local function empty() return {} end

local influence = record({ radius = length }, { strength = number(-2, 2), fade = length })
local measure = one_of("distance", "walk", "sight", "exposure", "friends", "angle", "behind", "peek", "search")
local query = options {
  points = one_of("ring", "lattice", "cover", "path"),
  around = one_of("self", "target", "leader", "noise"),
  radius = length,
  inner = length,
  count = cell,
  spacing = length,
  tests = list(record({ measure }, { weight = number(-2, 2), max = length, of = point, curve = "bell" }), 0, 3),
}

return {
  ["World:search_map"] = { squad, empty },
  ["World:add_influence"] = { key, point, influence },
  ["World:clear_influence"] = { key },
  ["NPC:add_influence"] = { key, point, influence },
  ["NPC:influence"] = { key, point },
  ["NPC:reserve"] = { V.loose_point },
  ["NPC:find_position"] = {
    function(monkey) return (select(2, pcall(require("prowl.behaviour").position, query(monkey)))) end,
  },
  ["prowl.behaviour.position"] = { query },
  ["prowl.behaviour.flank"] = { options { distance = length } },
  ["prowl.behaviour.surround"] = { options { distance = length } },
  ["prowl.behaviour.keep_distance"] = { options { min = length } },
  ["prowl.behaviour.take_cover"] = { options { range = length, wait = seconds, peek = seconds } },
  ["World:set_squad"] = {
    squad,
    options {
      news = one_of("team", "sight", "shout", "radio"),
      range = length,
      delay = seconds,
      roles = { lookout = 2 },
      tokens = cell,
      leader = npc,
    },
  },
  ["World:remove_squad"] = { squad },
  ["World:squad"] = { squad, empty },
  ["World:board"] = { squad, key },
  ["World:set_board"] = { squad, key, value },
  ["World:send"] = { npc, key, value },
  ["World:set_clock"] = { number(0, 24), maybe(number(0, 2)) },
  ["World:add_object"] = {
    record({ tags = tag, position = point }, { heading = V.angle, duration = seconds, queue = cell, message = key }),
  },
  ["World:set_object"] = { id, options { enabled = boolean, duration = seconds, team = V.team, range = length } },
  ["World:remove_object"] = { id },
  ["World:object"] = { id },
  ["World:objects"] = { empty },
  ["NPC:join"] = { maybe(squad) },
  ["NPC:board"] = { key },
  ["NPC:set_board"] = { squad, value },
  ["NPC:claim"] = { role },
  ["NPC:release"] = { role },
  ["NPC:holder"] = { role },
  ["NPC:send"] = { key, value },
  ["NPC:message"] = { key },
  ["NPC:history"] = { empty },
  ["NPC:find_object"] = { tag },
  ["prowl.behaviour.named"] = { key, behaviour },
  ["prowl.behaviour.role"] = { role, behaviour },
  ["prowl.behaviour.engage"] = { behaviour, options { turn = seconds } },
  ["prowl.behaviour.on"] = { key, behaviour },
  ["prowl.behaviour.follow_leader"] = { options { distance = length } },
  ["prowl.behaviour.use"] = { record({ tag = tag }, { duration = seconds, during = behaviour, patience = seconds }) },
  ["prowl.behaviour.schedule"] = { record({ [0] = behaviour }, { [0.1] = behaviour, offset = number(0, 24) }) },
  ["prowl.behaviour.utility"] = { list(record({ behaviour, score = test }, { weight = length }), 1, 3) },
  ["prowl.behaviour.states"] = {
    record {
      record({ behaviour, name = "calm" }, { on = { spotted = "wary" }, after = { 0.1, "wary" } }),
      record({ behaviour, name = "wary" }, { on = { failure = "calm" }, when = record { test, "success" } }),
    },
  },
}
