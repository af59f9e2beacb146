-- Runs this interpreter again, so that a crash or the closing of a Lua state can be watched from outside.
local child = {}

-- Gives whether it ended well, and what it wrote. `environment` is for the shell, as in "NAME=value".
function child.run(arguments, environment)
  local first = -1
  while arg[first - 1] do
    first = first - 1
  end
  -- A sanitizer is for the interpreter alone: ThreadSanitizer's runtime crashes a shell.
  local probe, preload = require "probe", os.getenv "LD_PRELOAD"
  local command = "%s LD_PRELOAD='%s' '%s' %s 2>&1; echo \"status $?\""
  probe.setenv("LD_PRELOAD", nil)
  local pipe = assert(io.popen(command:format(environment or "", preload or "", arg[first], arguments)))
  probe.setenv("LD_PRELOAD", preload)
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
