-- The prowl command. A command gives a report, which is printed as text or as JSON; a failure is raised as a table.
local commands = require "prowl.cli.commands"
local json = require "prowl.cli.json"
local status = require "prowl.cli.status"
local text = require "prowl.text"

local cli = {}

---argparse would take the -2,0,5 of `--from -2,0,5` for an option.
---@param arguments string[]
---@return string[]
local function join_negative_numbers(arguments)
  local joined = {}
  for _, argument in ipairs(arguments) do
    if argument:find "^%-[%d.]" and (joined[#joined] or ""):find "^%-%-[%a-]+$" then
      joined[#joined] = joined[#joined] .. "=" .. argument
    else
      joined[#joined + 1] = argument
    end
  end
  return joined
end

---A name from a file must not steer the terminal.
---@param stream file*
---@param lines string[]
local function print_lines(stream, lines)
  for _, line in ipairs(lines) do
    stream:write(text.printable(line), "\n")
  end
end

---@param arguments string[]
---@return integer status
local function execute(arguments)
  if not pcall(require, "argparse") then
    status.fail "argparse is missing: install the package lua-argparse, or run 'luarocks install argparse'"
  end
  local parsed, options = require "prowl.cli.parser"():pparse(join_negative_numbers(arguments))
  if not parsed then status.misuse((options:gsub("%s*\n%s*", ". "))) end
  if options.json and options.output == "-" then status.misuse "--json and '--output -' would share standard output" end

  local report, lines, code = commands[options.command](options)
  if options.json then
    io.stdout:write(json.encode(report), "\n")
  elseif not options.quiet then
    print_lines(options.output == "-" and io.stderr or io.stdout, lines)
  end
  local flushed, message = io.stdout:flush()
  if not flushed then status.fail("standard output cannot be written: " .. message) end
  return code or status.DONE
end

---@param arguments string[]
---@return integer status for os.exit
function cli.run(arguments)
  local ok, result = xpcall(function() return execute(arguments) end, status.describe)
  if ok then return result end
  local failure = result --[[@as prowl.cli.Failure]]
  local wants_json, command = false, commands[arguments[1]] and arguments[1] .. " " or ""
  for _, argument in ipairs(arguments) do
    wants_json = wants_json or argument == "--json"
  end
  if wants_json then io.stdout:write(json.encode { error = failure.message }, "\n") end
  print_lines(io.stderr, { "prowl: " .. failure.message })
  if failure.status == status.MISUSE then io.stderr:write("Try 'prowl ", command, "--help'.\n") end
  if failure.traceback then io.stderr:write(failure.traceback, "\n") end
  return failure.status
end

return cli
