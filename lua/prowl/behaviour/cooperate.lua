-- Taking turns within a squad, and answering its messages.
local claims = require "prowl.squad.claims"
local history = require "prowl.squad.history"
local members = require "prowl.squad.members"
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local senses = require "prowl.world.senses"
local tree = require "prowl.behaviour.tree"

local cooperate = {}

local CHECK_SECONDS = 1 -- after which a follower takes its agent back from the game

-- In both of these, `task.member` is the record in which the claim was made.
local Role = tree.kind { name = "role", fields = { is_held = false, has_run = false } }

local function hold(task, npc)
  local member, role = npc.member, task.node.role
  task.member, task.is_held = member, member and true
  if member then member.holds[role] = (member.holds[role] or 0) + 1 end
end

local function let_go(task, npc)
  local member, role = task.member, task.node.role
  task.member, task.is_held = false, false
  if not member then return end
  member.holds[role] = member.holds[role] > 1 and member.holds[role] - 1 or nil
  if task.has_run and member == npc.member then members.wake(member.squad) end
end

function Role.start(task, npc)
  if not claims.is_open(npc, task.node.role) then return "role_taken", math.huge end
  task.has_run = false
  hold(task, npc)
end

function Role.update(task, npc, dt)
  if task.member ~= npc.member or task.node.role == "leader" then
    task.has_run = false
    let_go(task, npc)
    if Role.start(task, npc) then return "failure", "role_taken" end
  end
  local status, detail, rests = tree.tick(task[1], npc, dt)
  task.has_run = task.has_run or status == "running"
  return status, detail, rests
end

Role.stop = let_go

function Role.save(task, npc) return task.member ~= npc.member end

function Role.load(task, npc, _, has_moved)
  task.member = false
  if has_moved then
    task.member = nil -- which no NPC has, whether it is in a squad or not
  elseif task.active and task.is_held then
    hold(task, npc)
  end
end

function Role.annotate(task) return "as " .. task.node.role end

---Runs a behaviour while holding one of the squad's roles, and fails if that is taken.
---@param role string
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function cooperate.role(role, behaviour)
  local node =
    { reader.one("role", "behaviour", behaviour, "behaviour"), role = reader.one("role", "role", role, "name") }
  node.is_reaction = node[1].is_reaction
  return tree.new(Role, node)
end

local Engage = tree.kind { name = "engage", is_reaction = true, fields = { since = 0, has_run = false } }

local function hostile_key(npc)
  local known = senses.prey(npc) or senses.target(npc, senses.SURE)
  return known and known.subject.key
end

function Engage.start(task, npc)
  local key = hostile_key(npc)
  if not key then return "no_target", senses.rest(npc) end
  if npc.member and not claims.take_token(npc, key) then return "no_token", motion.REST end
  task.since, task.has_run, task.member = npc.world.now, false, npc.member
  if npc.member then npc.member.engager = task end
end

function Engage.update(task, npc, dt)
  local member, key = npc.member, hostile_key(npc)
  if member and key and member.engages ~= key then
    task.member, member.engager = member, task
    if not claims.take_token(npc, key) then return "failure", "no_token" end
  end
  local is_overdue = member and key and npc.world.now >= task.since + (task.node.turn or math.huge)
  if is_overdue and select(2, claims.count_tokens(npc, key, math.huge, math.huge)) > 0 then
    return "failure", "turn_over"
  end
  local status, detail, rests = tree.tick(task[1], npc, dt)
  task.has_run = task.has_run or status == "running"
  return status, detail, tree.sooner(rests, motion.REST)
end

function Engage.stop(task, npc)
  local member = task.member
  task.member = false
  if not member or member ~= npc.member or member.engager ~= task then return end
  member.engages, member.engager = false, false
  if task.has_run then members.wake(member.squad) end
end

function Engage.save(task, npc) return npc.member and npc.member.engager == task and npc.member.engages end

function Engage.load(task, npc, _, key)
  task.member = task.active and type(key) == "string" and npc.member
  if task.member then
    task.member.engages, task.member.engager = key, task
  end
end

---Runs a behaviour while holding one of the squad's tokens for the target, and fails while others have them all.
---@param behaviour prowl.Behaviour
---@param options? { turn: number? } the seconds after which it makes way for one who is waiting
---@return prowl.Behaviour
function cooperate.engage(behaviour, options)
  local node = reader.read("engage", options, "turn:seconds")
  node[1] = reader.one("engage", "behaviour", behaviour, "behaviour")
  return tree.new(Engage, node)
end

local On = tree.kind { name = "on", is_reaction = true, fields = { done = 0 } }

function On.start(task, npc)
  local signal, world = history.listen(npc, task.node.event), npc.world
  if signal.serial <= task.done or world.now - signal.time > world.forget then return "no_event", math.huge end
end

function On.update(task, npc, dt)
  local status, detail, rests = tree.tick(task[1], npc, dt)
  if status == "running" then return status, detail, rests end
  task.done = npc.serial
  return status, detail
end

function On.annotate(task) return "on " .. task.node.event end

---Runs a behaviour to its end, once a message or an event has come.
---@param event string
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function cooperate.on(event, behaviour)
  return tree.new(
    On,
    { reader.one("on", "behaviour", behaviour, "behaviour"), event = reader.one("on", "event", event, "name") }
  )
end

local FollowLeader = tree.kind { name = "follow_leader", fields = { leader = "" } }

function FollowLeader.update(task, npc)
  local leader = npc.member and npc.member.squad.leader
  if not leader or leader == npc then return "failure", leader and "is_leader" or "no_squad", math.huge end
  if motion.take(task, npc, "follow") or npc.agent:order() ~= "follow" or task.leader ~= leader.key then
    task.leader = leader.key
    npc.agent:follow(leader.agent, task.node.distance or (4 * npc.agent:radius()))
  end
  return "running", nil, CHECK_SECONDS
end

---Keeps up with whoever leads the squad. It fails for the leader.
---@param options? { distance: number?, pace: number? }
---@return prowl.Behaviour
function cooperate.follow_leader(options)
  return tree.new(FollowLeader, reader.read("follow_leader", options, "distance:length pace:pace"))
end

return cooperate
