-- The command's exit codes, and the failures that carry them.
local status = { DONE = 0, FAILED = 1, MISUSE = 2, NO = 3 }

---@class prowl.cli.Failure
---@field status integer
---@field message string
---@field traceback? string

---@param message string
function status.fail(message) error { status = status.FAILED, message = message } end

---@param message string
function status.misuse(message) error { status = status.MISUSE, message = message } end

---Like `assert`, for a call that gives nil and a message about a file.
---@generic T
---@param result T?
---@param message? string
---@return T
function status.insist(result, message)
  if not result then status.fail(tostring(message)) end
  return result
end

---The library judges the values of options, and its complaints are put in the command's words.
---@param raised any
---@return prowl.cli.Failure
function status.describe(raised)
  if type(raised) == "table" then return raised end
  local message = tostring(raised)
  local complaint = message:match "prowl%.[%a_.]+: (.*)$" or message:match "%f[%a]zone:[%a_]+: (.*)$"
  if not complaint then return { status = status.FAILED, message = message, traceback = debug.traceback() } end
  complaint = complaint:gsub("'([%a_]+)'", function(name) return "--" .. name:gsub("_", "-") end)
  return { status = status.MISUSE, message = complaint }
end

return status
