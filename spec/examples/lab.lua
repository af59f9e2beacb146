local AStar = require "lab.astar"
local player = require "spec.examples.player"
local random = require "spec.support.random"
local theme = require "shared.theme"

local function near(a, b) return math.abs(a - b) < 1e-3 end

-- The least F among the open cells, and the F of the cell closed last.
local function scan(page)
  local least, last, columns, rows = math.huge, nil, page.grid:size()
  for row = 1, rows do
    for column = 1, columns do
      local state, g, h, order = page.job:cell(column, row)
      if state == "open" then least = math.min(least, g + h) end
      if order == page.steps then last = g + h end
    end
  end
  return least, last
end

return function(it)
  it("closes the open cell with the least F at each step", function(lab)
    local page = lab.page
    player.press "right"
    for step = 2, 46 do
      local least = scan(page)
      player.press "right"
      assert(page.steps == step and near(select(2, scan(page)), least), "step " .. step)
    end
    player.press "left"
    assert(page.steps == 45)
    local frame = player.look "astar"
    frame:expect("closed cell", AStar.FILLS.closed, 1, page.grid:to_world(5, 5))
    frame:expect("unseen cell", AStar.FILLS.unseen, 1, page.grid:to_world(14, 9))
    frame:expect("F", theme.text, 22, page.grid:to_world(5, 5))
    frame:expect("G", theme.amber, 26, page.grid:to_world(5, 5))
    frame:expect("H", theme.teal, 26, page.grid:to_world(5, 5))
  end)

  it("plays A* to the goal, and follows walls and ends that are dragged", function(lab)
    local page = lab.page
    assert(player.wait(20, function() return page.is_done end))
    local path = page.job:result()
    assert(near(path:length(), page.grid:find_cells(3, 5, 15, 4, { method = "jump" }):length()))
    player.look("astar_done"):expect("path", theme.amber, 0, page.grid:to_world(path:point(6)))
    local x, y = page.grid:to_world(15, 4)
    player.drag(x, y, page.grid:to_world(16, 10))
    for _, cell in ipairs { { 15, 10 }, { 15, 9 }, { 16, 9 } } do
      player.click(page.grid:to_world(cell[1], cell[2]))
    end
    assert(select(2, page.job:result()) == "unreachable")
    player.look "astar_unreachable"
    player.click(page.grid:to_world(16, 9))
    assert(page.is_done and page.job:result())
  end)

  it("steps through the funnel to the very path that Prowl finds", function(lab)
    player.press "2"
    local page = lab.page
    repeat -- until the path has turned, and the funnel is wide open again
      player.press "right"
      assert(not page.is_done)
      local step = page.history[page.steps]
      local apex, left, right = step.apex, step.left, step.right
      local span = (left[1] - apex[1]) * (right[2] - apex[2]) - (left[2] - apex[2]) * (right[1] - apex[1])
    until #step.corners > 4 and span > 8000
    local step, frame = page.history[page.steps], player.look "funnel"
    local function middle(a, b) return (a[1] + b[1]) / 2, (a[2] + b[2]) / 2 end
    frame:expect("left side", theme.teal, 2, middle(step.apex, step.left))
    frame:expect("right side", theme.coral, 2, middle(step.apex, step.right))
    frame:expect("apex", theme.amber, 10, step.apex[1], step.apex[2])
    player.press "return"
    local draw = random(9).number
    for _ = 1, 300 do
      local x, y = unpack(lab.course.start)
      player.drag(x, y, 16 + 896 * draw(), 100 + 560 * draw())
      player.click(16 + 896 * draw(), 100 + 560 * draw())
      local corners, length = page.history[page.steps].corners, 0
      for i = 3, #corners, 2 do
        length = length + math.sqrt((corners[i] - corners[i - 2]) ^ 2 + (corners[i + 1] - corners[i - 1]) ^ 2)
      end
      assert(near(length, lab.course:path("funnel"):length()), table.concat(corners, " "))
    end
  end)

  it("finds a goal to which the funnel's path is not the shortest", function(lab)
    player.click(1160, 48)
    player.press "w"
    local funnel, shortest = lab.course:path "funnel", lab.course:path "shortest"
    assert(lab.number == 3 and funnel:length() > 1.01 * shortest:length())
    local frame = player.look "compare"
    frame:expect("funnel's path", theme.amber, 3, funnel:at(funnel:length() / 2))
    frame:expect("shortest path", theme.teal, 1, shortest:at(shortest:length() / 2))
  end)
end
