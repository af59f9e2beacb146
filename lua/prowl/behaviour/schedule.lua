-- An NPC's day.
local check = require "prowl.check"
local clock = require "prowl.squad.clock"
local history = require "prowl.squad.history"
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local schedule = {}

local DAY = clock.DAY
local RETRY_SECONDS = 1

-- `left` is the hours that were left of the choice, as of the clock's `setting`, which counts how often it was set.
local Schedule = tree.kind {
  name = "schedule",
  fields = { chosen = 0, is_done = false, left = 0, ends_at = 0, setting = -1, offset = 0 },
}

function Schedule.start(task) task.setting = -1 end

local function choose(task, npc, setting, offset)
  if not space.is_finite(offset) then error("a schedule's offset must be a number of hours", 0) end
  local hours, hour, rate = task.node.hours, clock.read(npc.world)
  hour = hour - offset + tree.INSTANT
  hour = hour - math.floor(hour / DAY) * DAY
  local chosen = #hours
  for i = 1, #hours do
    if hours[i] <= hour then chosen = i end
  end
  local left = (hour < hours[1] and hours[1] or hours[chosen + 1] or hours[1] + DAY) - hour
  if chosen ~= task.chosen then
    if task[task.chosen] then tree.halt(task[task.chosen], npc) end
    history.note(npc, "chose", tree.label(task[chosen]), "by the clock")
  end
  local is_new_day = left > task.left + DAY / 2 or setting == task.setting and offset == task.offset
  task.is_done = task.is_done and chosen == task.chosen and not is_new_day
  task.chosen, task.left, task.setting, task.offset = chosen, left, setting, offset
  task.ends_at = rate > 0 and npc.world.now + left / rate + 1e-6 or math.huge
end

function Schedule.update(task, npc, dt)
  local world, offset = npc.world, options.recall(npc, task.node.offset or 0)
  local setting = world.clock_setting and world.clock_setting.count or 0
  if world.now >= task.ends_at - tree.INSTANT or setting ~= task.setting or offset ~= task.offset then
    choose(task, npc, setting, offset)
  end
  -- Nothing announces a new offset, or a small change of the clock.
  local is_being_set = setting > 1 and world.now < world.clock_setting.set_at + motion.LONG_REST
  local left = math.min(task.ends_at - world.now, is_being_set and RETRY_SECONDS or motion.LONG_REST)
  if task.is_done then return "running", "done for now", left end
  local status, detail, rests = tree.tick(task[task.chosen], npc, dt)
  task.is_done = status == "success" and not task[task.chosen].node.is_reaction
  if status == "failure" then rests = rests or RETRY_SECONDS end
  return "running", detail, rests and (rests < left and rests or left)
end

function Schedule.annotate(task, i)
  local minutes = math.floor(task.node.hours[i] * 60 + 0.5)
  return ("from %02d:%02d"):format(math.floor(minutes / 60), minutes % 60)
end

local OFFSET = check.type(
  "a number of hours, or the name of one in the NPC's memory",
  function(value) return type(value) == "string" or space.is_finite(value) end
)

---Runs, for ever, the behaviour whose hour came last. One that succeeds is done until its hour comes again.
---@param day { [number]: prowl.Behaviour, offset: number|string? } behaviours by the hour at which they start
---@return prowl.Behaviour
function schedule.schedule(day)
  local name, hours, rest = "behaviour.schedule", {}, {}
  local wanted = "a table such as { [6] = work, [22] = sleep }"
  check.that(name, "day", day, type(day) == "table" and not tree.node(day), wanted)
  for key, value in next, day do
    if type(key) == "number" then
      check.that(name, "hour", key, key >= 0 and key < DAY, "from 0 up to, but not including, 24")
      hours[#hours + 1] = key
    else
      rest[key] = value
    end
  end
  check.that(name, "day", day, hours[1], wanted)
  local node = options.read("schedule", rest, "offset:any")
  if node.offset ~= nil then check.value(name, "offset", node.offset, OFFSET) end
  table.sort(hours)
  for i, hour in ipairs(hours) do
    node[i] = options.one("schedule", "behaviour", day[hour], "behaviour")
  end
  node.hours = hours
  return tree.new(Schedule, node)
end

return schedule
