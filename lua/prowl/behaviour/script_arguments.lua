-- Lua 5.1 can neither read nor set the values of `...`, so they are whatever a replay passed. If it made a table and
-- passed that, the script would have two tables where it had one. So one more replay learns which saved table stands
-- where each new one did, and a last one uses the saved table from the moment that the new one is made.
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local sites = require "prowl.behaviour.script_site"

local function new_study(log, twins)
  return { log = log, twins = twins, births = {}, count = 0, compared = {}, passed = {}, temporaries = {}, spare = {} }
end

-- Before each instruction, from the watch. A function's `arg` is nil until it first waits, and the call that began it
-- had the function and then its arguments among the last instruction's temporaries. A mod would be charged for
-- anything that this allocated.
local function note_call(study, running)
  local earlier, temporaries, parameters = study.temporaries, study.spare, nil
  for i = #temporaries, 1, -1 do
    temporaries[i] = nil
  end
  for number = 1, math.huge do
    local name, value = debug.getlocal(3, number)
    if not name then break end
    if name == "arg" and value == nil then parameters = number - 1 end
    if name == "(*temporary)" then temporaries[#temporaries + 1] = value or false end
  end
  local first
  for i = 1, parameters and #earlier or 0 do
    first = first or rawequal(earlier[i], running) and i + parameters + 1
    if first and i >= first and study.births[earlier[i]] then study.passed[earlier[i]] = { depth = false } end
  end
  study.temporaries, study.spare = temporaries, earlier
end

local function watch(study, meet, substitutes)
  return function(value, is_new, is_running)
    local births = study.births
    local is_born = is_new and type(value) == "table" and not births[value]
    if is_born then
      study.count, births[value] = study.count + 1, study.count + 1
    end
    local twin = substitutes and study.twins[births[value]]
    if twin and is_born then
      meet(twin)
      debug.setmetatable(twin, debug.getmetatable(value))
      contents.reset(twin, value)
    end
    local verdict = twin or meet(value, is_new)
    if verdict or substitutes or type(value) ~= "function" then return verdict end
    if is_running then note_call(study, value) end
    return false
  end
end

local function pair(study, made, saved, copies)
  local birth = study.births[made]
  local is_saved = type(saved) == "table" and not study.births[saved] and saved ~= journal.LEFT_ALONE
  if not (birth and is_saved) or study.twins[birth] then return end
  study.twins[birth] = saved
  for key, value in next, made do
    pair(study, value, rawget(copies[saved] or saved, key), copies)
  end
end

local arguments = {}

---Notes that saved values are about to take the places of a replay's.
---@param study table
---@param present table
---@param saved table
function arguments.compare(study, present, saved)
  for key, value in next, present do
    if study.births[value] then study.compared[value] = rawget(saved, key) end
  end
end

---Ends a turn, once the next one's values, or those of the save, have been compared.
---@param study table
---@param site prowl.Site
---@param gap string|false whether turns were dropped here, in which a table that has no name may have changed
---@param copies table what some of the saved tables really hold
function arguments.arrive(study, site, gap, copies)
  for made, saved in next, gap and {} or study.compared do
    pair(study, made, saved, copies)
  end
  local old_calls = (site.hidden or 0) - (site.unseen or 0)
  for made, about in next, study.passed do
    if not site.hidden or about.depth and about.depth > old_calls then study.passed[made] = nil end
    about.depth, about.has_gap = about.depth or old_calls + 1, about.has_gap or gap
  end
  study.compared, study.earlier_count = {}, study.count
end

-- Gives false if a table that was passed may be any that the game has been given, or has missed some changes.
local function finish(study, site, locals, saved_locals)
  local copies, passed, held_by_game = study.log.copies, study.passed, {}
  for container, copy in next, copies do
    for key, value in next, copy ~= true and contents.of(container) or {} do
      if (study.births[value] or 0) > study.earlier_count then study.compared[value] = copy[key] end
      if passed[value] then held_by_game[value] = true end
    end
  end
  arguments.compare(study, locals, saved_locals)
  arguments.arrive(study, site, false, copies)
  for made, about in next, passed do
    if not study.twins[study.births[made]] and (about.has_gap or held_by_game[made]) then return false end
  end
  return true
end

---Replays a script once or twice more, so that the tables in its `...` are those that were saved.
---@param task table
---@param log prowl.Undo
---@param replay function
---@return boolean is_whole
function arguments.mend(task, log, replay)
  local meet, study = log.watch, new_study(log, {})
  log.study, log.meet = study, watch(study, meet)
  replay()
  local locals = sites.locals(task.thread, {})
  if not finish(study, task.turns.site, locals, task.saved.locals) then return false end
  log.study, log.meet = nil, watch(new_study(log, study.twins), meet, true)
  if next(study.passed) then replay() end
  return true
end

return arguments
