-- The budgets that span updates and NPCs: the memory that a mod keeps, and the time that it goes on taking.
-- The meter, in C, has those of one NPC's turn.
local native = require("prowl.core").sandbox
local variables = require "prowl.mod.variables"

local budgets = {}

local USUAL_SECONDS, USUAL_ROUNDS = 0.05, 30000 -- the default, and the speed of a processor that gets no more
local REPLAY_TURNS = 10 -- a script's replay may take as long as so many of the slowest turns
-- All of a mod's NPCs together may keep this many times `bytes`, and each this share of it besides.
local POOLED_BYTES, BYTES_EACH = 4, 1 / 128
-- In units of `seconds`: what is free at each NPC's turn, what all of them may take beyond that in each second of the
-- game, and how far they may run ahead of that.
local FREE_A_TURN, POOLED_A_SECOND, MOST_DEBT = 1 / 250, 12, 5
-- In the same units: what they may take in one update, and how much of that beyond what is free. The NPCs that come
-- after that wait for the next update.
local POOLED_AN_UPDATE, EXCESS_AN_UPDATE = 1, 1 / 2
-- And for the replays after one restore: what is free for each script, and how much more they may take before the rest
-- wait for their NPCs' turns, and before a save gives the rest up.
local FREE_A_REPLAY, REPLAYS_AT_ONCE, MOST_REPLAYS = 1 / 50, 1 / 2, 4
local TIMED_SECONDS = 2 -- of the game's, for which the processor's clock is read once a turn has been slow

local function gather(task, roots, scripts)
  if task.thread then
    roots[#roots + 1], scripts[#scripts + 1] = { task.thread, task[1] and task[1].node }, task
  end
  for i = 1, #task do
    gather(task[i], roots, scripts)
  end
end

-- A stopped mod must leave no hoard behind in a memory. The smallest entries stay.
local function prune_memory(mod, npc)
  local keys, entries = {}, {}
  for key, value in next, npc.memory do
    keys[#keys + 1], entries[#keys + 1] = #keys + 1, { key, value }
  end
  local left, kept = mod.bytes * BYTES_EACH, {}
  local sizes = native.measure(mod.meter, mod.source, left, entries, #entries)
  table.sort(keys, function(a, b) return sizes[a] < sizes[b] or sizes[a] == sizes[b] and a < b end)
  for _, i in ipairs(keys) do
    left = left - sizes[i]
    if left >= 0 then kept[entries[i][1]] = entries[i][2] end
  end
  npc.memory = kept
end

local function list_groups(mod)
  local groups, hosts, scripts = { { mod.globals, mod.body } }, {}, {}
  for npc in next, mod.hosts do
    local guest, roots = npc.guests[mod], { npc.memory, npc.mod_results }
    if guest and guest.task then gather(guest.task, roots, scripts) end
    if not npc.removed then
      groups[#groups + 1], hosts[#hosts + 1] = roots, npc
    end
  end
  for _, task in ipairs(scripts) do
    groups[#groups + 1] = { task.turns }
  end
  return groups, hosts, scripts
end

-- Walks all that the mod can reach, and marks each guest that keeps too much.
local function survey(mod)
  local groups, hosts, scripts = list_groups(mod)
  local limit, share = mod.bytes + mod.lent_bytes, mod.bytes * BYTES_EACH
  local sizes, total = native.measure(mod.meter, mod.source, limit, groups, #hosts + 1), 0
  for i = 1, #hosts + 1 do
    total = total + sizes[i]
  end
  local pool = POOLED_BYTES * mod.bytes + mod.lent_bytes + #hosts * share
  for i, npc in ipairs(hosts) do
    local guest, own = npc.guests[mod], sizes[i + 1]
    local is_crowding = total > pool and own > share
    if guest then guest.allocated = 0 end
    if guest and (sizes[1] + own > limit or is_crowding) then
      guest.excess = sizes[1] + own > limit and ("keeps more than %.0f bytes of memory"):format(mod.bytes)
        or ("keeps more than %.0f bytes of memory among all its NPCs"):format(pool - mod.lent_bytes)
      guest.has_hoard = is_crowding or own > mod.bytes / 8
    end
  end
  -- Otherwise each NPC would add to the hoard once before it was stopped.
  if sizes[1] > limit then variables.reset(mod) end
  -- A journal keeps old values alive. It is given up before the mod is.
  for i, task in ipairs(scripts) do
    local size = sizes[#hosts + 1 + i]
    total = total + size
    if size > mod.bytes or total > 2 * pool then task.turns = false end
  end
  mod.allocated, mod.survey_after = 0, math.max(pool - total, pool / 16) / 2
end

local function take(mod, seconds, free)
  mod.taken, mod.excess = mod.taken + seconds, mod.excess + math.max(seconds - free, 0)
  mod.slow_turns = mod.slow_turns + (seconds > free + mod.seconds * FREE_A_REPLAY and 1 or 0)
end

local function check_memory(guest, allocated)
  local mod = guest.mod
  guest.allocated, mod.allocated = guest.allocated + allocated, mod.allocated + allocated
  if guest.allocated > mod.bytes / 4 or mod.allocated > mod.survey_after then
    local started_at = os.clock()
    survey(mod)
    take(mod, os.clock() - started_at, 0)
  end
  local excess = guest.excess
  if excess and guest.has_hoard and type(guest.npc.memory) == "table" then prune_memory(mod, guest.npc) end
  guest.excess = nil
  return excess
end

-- Only an NPC that has itself been slow more than once is stopped, so a moment when they all plan at once is forgiven.
local function check_time(guest, seconds)
  local mod, now = guest.mod, guest.npc.world.now
  local free, was_timed = mod.crowded_until >= now and 0 or mod.seconds * FREE_A_TURN, guest.timed_until >= now
  take(mod, math.min(seconds, was_timed and math.huge or mod.seconds), free) -- untimed, it may hold a pause
  if seconds > free then guest.timed_until = now + TIMED_SECONDS end
  if not was_timed then
    guest.debt = 0
    return nil
  end
  local excess, allowance = math.min(seconds, mod.seconds) - free, mod.seconds * POOLED_A_SECOND
  mod.debt = math.max(mod.debt - allowance * math.abs(now - mod.paid_at), 0) + math.max(excess, 0)
  mod.paid_at, guest.debt = now, math.max(guest.debt + math.min(excess, mod.seconds / 25), 0)
  if mod.debt <= MOST_DEBT * mod.seconds or guest.debt <= mod.seconds / 10 then return nil end
  guest.debt = 0
  return ("keeps taking more than %g seconds in each second of the game, among all its NPCs"):format(allowance)
end

-- How many rounds of a fixed piece of work this processor does in a second.
local function rounds_a_second()
  local rounds, started_at = 0, os.clock()
  repeat
    for i = 1, 32 do
      native.encode({ i, ("%d"):rep(2):format(i, rounds) }, "digest", next)
    end
    rounds = rounds + 1
  until math.abs(os.clock() - started_at) >= 0.001
  return rounds / math.abs(os.clock() - started_at)
end

local default_seconds

-- The default is an amount of work, so that a mod which keeps within it on one processor does on a slower one.
local function find_default_seconds()
  local slowness = USUAL_ROUNDS / math.max(rounds_a_second(), rounds_a_second(), rounds_a_second())
  return USUAL_SECONDS * math.max(math.floor(slowness + 0.5), 1)
end

---@param mod table
function budgets.prepare(mod)
  default_seconds = default_seconds or find_default_seconds()
  mod.seconds = mod.seconds or default_seconds
  mod.replay_seconds = REPLAY_TURNS * math.max(mod.seconds, default_seconds)
  mod.meter, mod.hosts = native.meter(mod.instructions, mod.bytes, mod.seconds), setmetatable({}, { __mode = "k" })
  mod.allocated, mod.survey_after, mod.debt, mod.paid_at = 0, mod.bytes, 0, 0
  mod.excess, mod.slow_turns = 0, 0
  mod.taken, mod.taken_at, mod.last_slot, mod.crowded_until = 0, -1, 0, -1
end

-- One slow turn alone makes no other wait, since it may have held a pause of the collector.
local function has_had_share(mod, npc)
  local now = npc.world.now
  if now < mod.taken_at then
    mod.crowded_until = -1 -- a save was restored
  end
  if now ~= mod.taken_at or npc.slot < mod.last_slot then
    mod.taken, mod.excess, mod.slow_turns = 0, 0, 0
  end
  mod.taken_at = now
  local is_slow = mod.taken > POOLED_AN_UPDATE * mod.seconds or mod.excess > EXCESS_AN_UPDATE * mod.seconds
  return is_slow and (mod.slow_turns ~= 1 or mod.crowded_until >= now or mod.taken > 2 * mod.seconds)
end

---Whether one of a mod's scripts may be replayed before its NPC's turn.
---@param mod table
---@param loading table
---@return boolean
function budgets.may_replay(mod, loading) return (loading.replay_debts[mod] or 0) <= REPLAYS_AT_ONCE * mod.seconds end

---@param mod table
---@param loading table
---@return boolean may_run false if the mod's other scripts have taken so long that the rest are given up
function budgets.begin_replay(mod, loading)
  native.refill(mod.meter, true, mod.replay_seconds)
  return loading.world.thinking or (loading.replay_debts[mod] or 0) <= MOST_REPLAYS * mod.replay_seconds
end

---@param mod table
---@param loading table
---@return boolean was_too_long
function budgets.end_replay(mod, loading)
  local exceeded, _, _, seconds_left = native.spend(mod.meter, 0)
  local seconds, free = mod.replay_seconds - seconds_left, FREE_A_REPLAY * mod.seconds
  native.refill(mod.meter, true)
  if seconds > free then take(mod, seconds, free) end
  if not loading.world.thinking then -- the pool bounds those at their NPCs' turns
    loading.replay_debts[mod] = (loading.replay_debts[mod] or 0) + math.max(seconds - free, 0)
  end
  return exceeded == "seconds"
end

---@param guest table
---@return boolean may_run false if the mod has had its share of this update
function budgets.begin_turn(guest)
  local mod, npc = guest.mod, guest.npc
  local now, must_wait = npc.world.now, has_had_share(mod, npc)
  mod.last_slot = npc.slot
  if must_wait then
    mod.crowded_until = now + TIMED_SECONDS
    return false
  end
  native.refill(mod.meter, guest.timed_until >= now)
  return true
end

---@param guest table
---@return string? complaint why the mod must be stopped
function budgets.end_turn(guest)
  local _, seconds, allocated, seconds_left = native.spend(guest.mod.meter, 0)
  if seconds_left < guest.mod.seconds / 2 then guest.mod.slow_turns = 2 end -- no one pause is charged so much
  local too_slow = check_time(guest, seconds)
  local complaint = check_memory(guest, allocated) or too_slow
  return complaint and guest.mod.name .. ": " .. complaint
end

return budgets
