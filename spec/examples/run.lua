-- Takes over LÖVE's main loop, and plays every example by its script. `make test-examples` runs it.
-- luacheck: globals love

-- An error must end the run, not wait on a blue screen.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message), 2), "\n")
  os.exit(1)
end

function love.run()
  local player = require "spec.examples.player"
  local only, failures = love.arg.parseGameArguments(arg)[1], 0
  for _, name in ipairs(only and { only } or { "menu", unpack(require("shared.stage").EXAMPLES) }) do
    require("spec.examples." .. name)(function(title, script)
      local started = os.clock()
      local ok, message = xpcall(function() script(player.open(name)) end, debug.traceback)
      print(("%-4s %s: %s (%.1f s)"):format(ok and "ok" or "FAIL", name, title, os.clock() - started))
      if not ok then print(message) end
      failures = failures + (ok and 0 or 1)
    end)
  end
  return function() return failures == 0 and 0 or 1 end
end
