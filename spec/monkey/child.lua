-- Runs this interpreter again, so that a crash or the closing of a Lua state can be watched from outside.
local child = {}

-- Gives whether it ended well, and what it wrote. `environment` is for the shell, as in "NAME=value".
function child.run(arguments, environment)
  local first = -1
  while arg[first - 1] do
    first = first - 1
  end
  -- The shell ends in a program of its own, and so is not examined for leaks under the sanitizers.
  local command = ("%s '%s' %s 2>&1; exec env -u LD_PRELOAD echo \"status $?\""):format(
    environment or "",
    arg[first],
    arguments
  )
  local pipe = assert(io.popen(command))
  local output = pipe:read "*a"
  pipe:close()
  return output:find "status 0\n$" ~= nil, output
end

-- Runs a program that has `collector`.
function child.run_source(source, environment)
  local path = os.tmpname()
  local file = assert(io.open(path, "w"))
  file:write('package.path = "./?.lua;" .. package.path local collector = require "spec.monkey.collector" ', source)
  file:close()
  local succeeded, output = child.run(path, environment)
  os.remove(path)
  return succeeded, output
end

return child
