local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, list, maybe, number = V.boolean, V.list, V.maybe, V.number
local object, one_of, options, record = V.object, V.one_of, V.options, V.record
local angle, cell, length, point = V.angle, V.cell, V.length, V.point
local at, team, merge, AGENT = V.loose_point, V.team, common.merge, common.AGENT
local SIZE, SIGHT, empty, stage_zone = common.SIZE, common.SIGHT, common.empty, common.stage_zone

local behaviour = object "Behaviour"
local npc = object "NPC"
local event = one_of("arrived", "spotted", "lost", "revealed", "heard", "awareness", "caught", "script_error", "said")
local behaviours = list(behaviour, 1, 3)
local pace = number(0.5, 1)
local function handler(monkey) return monkey.handler end

-- An NPC's blocking calls work only here.
local function script(monkey)
  return function(self)
    for _ = 1, 3 do
      monkey:act_in_script(self)
    end
  end
end

return {
  ["prowl.world.new"] = {
    record({ zone = stage_zone, fog = maybe(object "Fog") }, { seed = cell, threads = V.threads, forget = length }),
  },
  ["prowl.world.is_world"] = { object "World" },
  ["World:spawn"] = {
    record(
      merge(SIZE, { position = point, team = team, behaviour = behaviour, sight = record { radius = 20 } }),
      merge(AGENT, { id = V.id, memory = { notes = { 1, "two" } }, sight = record({ radius = length }, SIGHT) })
    ),
  },
  ["World:update"] = { V.seconds },
  ["World:get"] = { V.id },
  ["World:define"] = { V.name, behaviour },
  ["World:set_hostile"] = { team, team, boolean },
  ["World:is_hostile"] = { team, team },
  ["World:noise"] = { at, length, maybe(npc) },
  ["World:alert"] = { team, npc },
  ["World:clear_contacts"] = { npc },
  ["World:set_focus"] = { at, length },
  ["World:on"] = { event, handler },
  ["World:off"] = { event, handler },
  ["World:post"] = { event, npc },
  ["World:restore"] = { V.save "World" },
  ["NPC:distance_to"] = { at },
  ["NPC:can_see"] = { at },
  ["NPC:exposure"] = { at },
  ["NPC:awareness"] = { maybe(npc) },
  ["NPC:inform"] = { npc, options { point = point, stage = one_of("suspicious", "alert"), age = V.seconds } },
  ["NPC:can_reach"] = { at },
  ["NPC:target"] = { empty },
  ["NPC:heard"] = { empty },
  ["NPC:contacts"] = { empty },
  ["NPC:random"] = { maybe(cell) },
  ["NPC:random_point"] = { maybe(length) },
  ["NPC:emit"] = { "said", maybe(cell) },
  ["NPC:set"] = {
    options {
      team = team,
      blind = boolean,
      ignored = boolean,
      shares = boolean,
      height = length,
      visibility = number(0, 2),
      sight = one_of(false, { radius = 5, angle = 2 }),
    },
  },
  ["NPC:set_behaviour"] = { behaviour },
  ["NPC:move_to"] = { at, record({ within = 30 }, { pace = pace }) },
  ["NPC:face"] = { at },
  ["NPC:wait"] = { V.seconds },
  ["NPC:wait_until"] = { V.callback(true, false), maybe(V.seconds) },
  ["NPC:run"] = { behaviour },
  ["prowl.reveal.new"] = { object "World", team, options { fade = 0.1, duration = length, marker = 0.5 } },
  ["View:get"] = { npc },
  ["prowl.hide_and_seek.new"] = { object "World", options { count = 0.1, duration = length, reach = length } },
  ["Round:start"] = { function(monkey) return monkey:opponents() end },
  ["prowl.behaviour.sequence"] = { behaviours },
  ["prowl.behaviour.priority"] = { behaviours },
  ["prowl.behaviour.parallel"] = { behaviours },
  ["prowl.behaviour.loop"] = { behaviour },
  ["prowl.behaviour.when"] = { V.callback(true, false), behaviour },
  ["prowl.behaviour.timeout"] = { V.seconds, behaviour },
  ["prowl.behaviour.cooldown"] = { V.seconds, behaviour },
  ["prowl.behaviour.wait"] = { V.seconds },
  ["prowl.behaviour.wait_until"] = { V.callback(true, false) },
  ["prowl.behaviour.move_to"] = { point, options { within = length, pace = pace } },
  ["prowl.behaviour.face"] = { point },
  ["prowl.behaviour.action"] = { V.callback("running", "success", "failure", 7) },
  ["prowl.behaviour.script"] = { script },
  ["prowl.behaviour.patrol"] = {
    record({ points = list(point, 1, 4) }, { order = one_of("ping_pong", "random"), wait = V.seconds, pace = pace }),
  },
  ["prowl.behaviour.wander"] = { options { around = point, radius = length, wait = V.seconds } },
  ["prowl.behaviour.guard"] = { options { point = point, heading = angle, period = length } },
  ["prowl.behaviour.follow"] = { record({ target = V.id }, { distance = length }) },
  ["prowl.behaviour.chase"] = { options { range = length, reach = length, suspicion = 0.5 } },
  ["prowl.behaviour.notice"] = {},
  ["prowl.behaviour.search"] = { options { duration = length, radius = length } },
  ["prowl.behaviour.investigate"] = { options { wait = V.seconds } },
  ["prowl.behaviour.flee"] = { options { distance = length } },
  ["prowl.behaviour.hide"] = { options { range = length, distance = length, always = boolean } },
  ["prowl.behaviour.ambush"] = { options { point = point, range = length } },
}
