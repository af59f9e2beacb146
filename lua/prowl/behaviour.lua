-- Every behaviour, under one name. behaviour/tree.lua says how they work.
local compose = require "prowl.behaviour.compose"
local cooperate = require "prowl.behaviour.cooperate"
local evade = require "prowl.behaviour.evade"
local flank = require "prowl.behaviour.flank"
local hunt = require "prowl.behaviour.hunt"
local position = require "prowl.behaviour.position"
local routines = require "prowl.behaviour.routines"
local schedule = require "prowl.behaviour.schedule"
local script = require "prowl.behaviour.script"
local search = require "prowl.behaviour.search"
local states = require "prowl.behaviour.states"
local steps = require "prowl.behaviour.steps"
local sweep = require "prowl.behaviour.sweep"
local use = require "prowl.behaviour.use"
local utility = require "prowl.behaviour.utility"

return {
  sequence = compose.sequence,
  priority = compose.priority,
  parallel = compose.parallel,
  loop = compose.loop,
  when = compose.when,
  timeout = compose.timeout,
  cooldown = compose.cooldown,
  named = compose.named,
  utility = utility.utility,
  states = states.states,
  schedule = schedule.schedule,
  role = cooperate.role,
  engage = cooperate.engage,
  on = cooperate.on,

  wait = steps.wait,
  wait_until = steps.wait_until,
  action = steps.action,
  move_to = steps.move_to,
  face = steps.face,
  script = script.script,

  patrol = routines.patrol,
  wander = routines.wander,
  guard = routines.guard,
  follow = routines.follow,
  follow_leader = cooperate.follow_leader,
  use = use.use,
  explore = sweep.explore,

  chase = hunt.chase,
  notice = search.notice,
  search = search.search,
  investigate = search.investigate,
  ambush = hunt.ambush,
  position = position.position,
  flank = flank.flank,
  surround = flank.surround,
  keep_distance = position.keep_distance,
  take_cover = position.take_cover,
  flee = evade.flee,
  hide = evade.hide,
  seek = sweep.seek,
}
