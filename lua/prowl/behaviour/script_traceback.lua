-- The calls that led to an error in a behaviour, without Prowl's own.
local MOST_LEVELS, MOST_LINES = 200, 20
local OWN_FOLDER = debug.getinfo(1, "S").source:match "^(.*)behaviour.script_traceback" or "\0"

local function is_users(frame) return frame and frame.source:sub(1, #OWN_FOLDER) ~= OWN_FOLDER end

local function frame_at(thread, level)
  if thread then return debug.getinfo(thread, level, "Slnf") end
  return (debug.getinfo(level + 1, "Slnf"))
end

---@param thread? thread one that an error has ended; by default, the one that is running
---@param outermost? function the calls from this one outward are left out
---@param problem? any the error. LuaJIT forgets the innermost line of a coroutine that has failed, and this has it.
---@return string|false traceback false if no function of the game's or a mod's was running
return function(thread, outermost, problem)
  local lines = { "stack traceback:" }
  for level = 0, MOST_LEVELS do
    local frame = frame_at(thread, level)
    if not frame or outermost and frame.func == outermost or #lines > MOST_LINES then break end
    if level == 0 and frame.what == "Lua" and frame.currentline <= 0 and type(problem) == "string" then
      frame.currentline = tonumber(problem:match "^[^\n]-:(%d+): ") or 0
    end
    if frame.currentline > 0 and is_users(frame) then
      local is_named = frame.name and is_users(frame_at(thread, level + 1))
      local name = is_named and ("'%.60s'"):format(frame.name) or ("<%s:%d>"):format(frame.short_src, frame.linedefined)
      lines[#lines + 1] = ("%s:%d: in function %s"):format(frame.short_src, frame.currentline, name)
    end
  end
  return lines[2] and table.concat(lines, "\n\t") or false
end
