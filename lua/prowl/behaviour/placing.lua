-- What the behaviours share that choose a place with a position query, reserve it, and go there.
local motion = require "prowl.behaviour.motion"
local query = require "prowl.squad.query"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local placing = {}

---How long a hostile that is out of sight is still worth taking a place against.
placing.FRESH_SECONDS = 3
local RETRY_SECONDS, KEEP_SECONDS = 1, 0.7

---Makes a kind whose tasks have a query's `run`, and a `goal` once that has a winner.
---@param name string
---@param is_reaction boolean
---@param fields table
---@return table
function placing.kind(name, is_reaction, fields)
  fields.run, fields.goal, fields.anchor, fields.arrived, fields.retry_at = {}, {}, {}, false, 0
  fields.chosen_at = 0
  local kind = tree.kind { name = name, is_reaction = is_reaction, fields = fields }
  function kind.stop(task, npc)
    if npc.spot[1] and task.goal[1] and space.distance(npc.spot, task.goal) == 0 then npc.spot[1] = nil end
    task.run.is_under_way = false
  end
  return kind
end

---Whether `choose` would read its query in this update.
---@param task table
---@param npc prowl.Npc
---@return boolean
function placing.can_choose(task, npc) return npc.world.now >= task.retry_at - tree.INSTANT and work.is_granted(npc) end

---A failure is not tried again for a while. Gives "success" once the task has a goal, which it reserves.
---@param task table
---@param npc prowl.Npc
---@param spec table
---@return prowl.Status, string?, number?
function placing.choose(task, npc, spec)
  local now = npc.world.now
  if now < task.retry_at - tree.INSTANT then return "failure", "no_position", task.retry_at - now end
  local status, reason = query.advance(task.run, npc, spec)
  if status == "running" then return status, "choosing a place" end
  if status == "failure" then
    task.retry_at = reason == "no_position" and now + RETRY_SECONDS or 0
    return status, reason, motion.REST
  end
  task.arrived, task.chosen_at = false, now
  space.copy(npc.spot, query.candidate(npc, task.run, task.run.best, task.goal))
  return status
end

---@param task table
---@param npc prowl.Npc
function placing.drop_goal(task, npc)
  task.node.kind.stop(task, npc)
  task.goal[1], task.arrived = nil, false
end

---A place is given up once the target has moved a fair way from where it was when that was chosen.
---@param task table
---@param npc prowl.Npc
---@param news prowl.News
---@param slack number
function placing.follow_target(task, npc, news, slack)
  local is_due = task.goal[1] and npc.world.now >= task.chosen_at + KEEP_SECONDS
  if is_due and space.distance(news.point, task.anchor) > slack then placing.drop_goal(task, npc) end
end

---@param task table
---@param npc prowl.Npc
---@param point? number[]
---@return prowl.Status, string?
function placing.go(task, npc, point)
  space.copy(npc.spot, task.goal)
  local status, state = motion.go(task, npc, point or task.goal)
  if status ~= "failure" then return status end
  task.retry_at = npc.world.now + RETRY_SECONDS
  placing.drop_goal(task, npc)
  return status, state
end

---@param npc prowl.Npc
---@param seconds number
---@return prowl.News?
function placing.fresh_target(npc, seconds)
  local news = senses.target(npc, senses.SURE)
  return news and npc.world.now - news.sensed_at <= seconds and news or nil
end

---@param _ table
---@param npc prowl.Npc
---@return string?, number?
function placing.need_target(_, npc)
  if not placing.fresh_target(npc, placing.FRESH_SECONDS) then return "no_target", senses.rest(npc) end
end

---@param npc prowl.Npc
---@param news prowl.News
---@return number
function placing.eye_of(npc, news)
  return (select(2, npc.world.perception:heights(news.subject.slot, news.subject.agent:radius())))
end

---The share of the NPC that the hostile would see at a point.
---@param npc prowl.Npc
---@param news prowl.News
---@param point number[]
---@return number
function placing.exposure(npc, news, point)
  local at = news.point
  return npc.world.perception:exposure_at(
    npc.slot,
    point[1],
    point[2],
    point[3],
    placing.eye_of(npc, news),
    at[1],
    at[2],
    at[3]
  )
end

---The `start` of a reaction that chooses afresh, unless it was interrupted only a moment ago.
---@param task table
---@param npc prowl.Npc
---@return string?, number?
function placing.start(task, npc)
  local is_recent = task.goal[1] and npc.world.now < task.chosen_at + KEEP_SECONDS
  if not is_recent then placing.drop_goal(task, npc) end
  task.arrived = false
  return placing.need_target(task, npc)
end

return placing
