-- The bytes of Lua garbage that `calls` (200) calls of `work` make, once it is warm.
return function(work, calls)
  if jit then -- compiling a trace allocates
    jit.off()
    jit.flush()
  end
  collectgarbage()
  collectgarbage "stop"
  local made
  for _ = 1, 2 do
    local before = collectgarbage "count"
    for call = 1, calls or 200 do
      work(call)
    end
    made = (collectgarbage "count" - before) * 1024
  end
  collectgarbage "restart"
  if jit then jit.on() end
  return made
end
