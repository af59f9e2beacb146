-- Writes a random script, as the text of a mod or of a game's own behaviour.
local CONDITIONS = {
  "npc:random(2) == 1",
  "shared % 2 == 0",
  "mine % 3 == 0",
  "npc.memory.flag",
  "npc:target()",
  "book.pages[3]",
  "(count or 0) % 2 == 1",
}
local SAY = 'npc:emit("said", mine .. " " .. shared .. " " .. tostring(npc.memory.book == book))'
local STATEMENTS = {
  "npc:wait(npc:random(0, 4) / 10)",
  "npc:wait(0.2)",
  "npc:move_to(npc:random_point(1.5))",
  "npc:face(npc:random_point())",
  "npc:run(B.timeout(0.6, look))",
  "npc:run(B.timeout(0.5, B.wander()))",
  "npc:run(B.script(function(me)\nme:wait(0.1)\nme:emit('said', me:random(9))\nme:wait(0.1)\nend))",
  "npc:wait_until(function() mine = mine + 1 return mine % 4 == 0 end, 1)",
  "nap(npc, mine % 3)",
  "shared = shared + 1",
  "count = (count or 0) + 1",
  "mine = mine + math.floor(shared % 5)",
  "npc.memory.flag = not npc.memory.flag",
  "npc.memory.weight = (npc.memory.weight or 1.0) * 2",
  "book.pages[mine % 4 + 1] = { by = npc:id() }",
  "npc.memory.book = book",
  "npc:join 'band'\nnpc:set_board('count', (npc:board 'count' or 0) + 1)",
  "mine = mine + (npc:claim 'lookout' and 1 or 2)",
  "npc:run(B.timeout(0.7, B.use { tag = 'bed', duration = 0.3 }))",
  "npc:run(B.timeout(0.7, B.states { { name = 'a', B.wait(0.2), on = { success = 'b' } }, { name = 'b', look } }))",
  "npc:find_position(B.position { radius = 1, tests = { function(me) mine = mine + 1 return me:random() end } })",
  "for n in upto(mine % 4) do\nnpc:wait(0.1)\nmine = mine + n\nend",
  "for word in ('a bb ccc'):gmatch '%a+' do\nnpc:wait(0)\nmine = mine + #word\nend",
  "local ticks = upto(mine % 5)\nnpc:wait_until(function() return not ticks() end)",
  "local list = { mine, 2, 3 }\nfor i, n in next, list do\n"
    .. "npc:wait(0.1)\nlist[3], mine = list[3] + i, mine + n % 3\nend",
  "for key in pairs(book.pages) do\nnpc:wait(0)\nmine = mine + key\nend",
  "npc:run(B.timeout(0.6, B.position { radius = 1, tests = { function(me) mine = mine + 1 return me:random() end } }))",
  "npc:run(B.sequence { B.action(function() mine = mine + 1 end), B.wait(0.2), "
    .. "B.action(function() shared = shared + 1 end) })",
  "local add = function(...)\nnpc:wait(0.1)\nmine = mine + select('#', ...) + (...)\nend\nadd(mine % 3, book)",
  "local order = { 3, mine % 5, 1 }\ntable.sort(order, function(a, b) mine = mine + 1 return a < b end)\n"
    .. "npc:wait(order[2] / 20)",
  "local seen = npc:target()\nnpc:wait(0.1)\nmine = mine + (seen and seen.id or 0)",
  "for _ = 1, 8000 do mine = mine * 1 end",
  SAY,
}

local function add_block(draw, lines, depth)
  for _ = 1, draw.integer(2, 4) do
    local form = depth < 2 and draw.integer(1, 6)
    if form == 1 or form == 2 then
      lines[#lines + 1] = form == 1 and "if " .. draw.pick(CONDITIONS) .. " then" or "for _ = 1, mine % 3 + 1 do"
      add_block(draw, lines, depth + 1)
      lines[#lines + 1] = form == 1 and "else" or ""
      add_block(draw, lines, depth + 1)
      lines[#lines + 1] = "end"
    else
      lines[#lines + 1] = draw.pick(STATEMENTS)
    end
  end
end

-- A game's own variables are not saved, so its script keeps them in its function.
return function(draw, is_mod)
  local variables = "local shared, count, book, look = 0, nil, { pages = {} }, B.investigate { wait = 0.2 }"
  local lines = {
    is_mod and "local B = behaviour " .. variables:gsub("count, ", ""):gsub("nil, ", "") or "local B = ...",
    "local function nap(npc, times)\nfor _ = 1, times do\nnpc:wait(0.1)\nend\nend",
    "local function upto(most)\nlocal n = 0\nreturn function() n = n + 1 return n <= most and n or nil end\nend",
    "local script = B.script(function(npc)",
    is_mod and "" or variables,
    "local mine = 1\nwhile true do",
  }
  add_block(draw, lines, 0)
  lines[#lines + 1] = SAY .. "\nnpc:wait(0)\nend\nend)"
  lines[#lines + 1] = draw.pick { "return script", "return B.priority { B.cooldown(3, B.chase()), script }" }
  return table.concat(lines, "\n")
end
