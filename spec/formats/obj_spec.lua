local prowl = require "prowl"
local raises = require "spec.support.raises"
local support = require "spec.formats.support"

local decode, refused = prowl.zone.decode, support.assert_refused
local TRIANGLE = "v 0 0 0\nv 0 0 2\nv 2 0 0\n"

describe("an OBJ file", function()
  it("gives its concave face", function() support.assert_ell(prowl.zone.load(support.path "ell.obj")) end)

  it("counts a negative index back from the vertices so far", function()
    local zone = assert(decode(TRIANGLE .. "f -3 -2 -1\nv 5 0 0\nv 5 0 4\nv 9 0 0\nf -3 -2 -1\n"))
    assert.same({ 2, 2, 10 }, { zone:info().polygons, zone:info().groups, zone:info().area })
  end)

  for name, text in pairs {
    ["weights and colours"] = "v 0 0 0 1\nv 0 0 2 0.5 0.5 0.5\nv 2 0 0\nf 1 2 3",
    ["each form of corner"] = TRIANGLE .. "f 1/1 2//1 3/1/1",
    ["comments after statements"] = "v 0 0 0 # a\nv 0 0 2#b\nv 2 0 0\nf 1 2 3 # c",
    ["joined lines"] = "v 0 0 0\nv 0 \\\n0 2\nv 2 0 0\nf 1 \\ \n 2\\\n3",
    ["a comment that ends in a backslash"] = "# C:\\levels\\\n" .. TRIANGLE .. "f 1 2 3",
    ["a face before its vertices"] = "f 1 2 3\n" .. TRIANGLE,
    ["lines, curves and empty names"] = "g\nusemtl\n" .. TRIANGLE .. "l 1 2\np 1\ncstype bspline\nvp 1\nf 1 2 3",
    ["a stray vertex far away"] = TRIANGLE .. "v 1e12 0 0\nf 1 2 3",
    ["every spelling of a number"] = "v -0 +0. .0\nv 0e5 0 20E-1\nv 0.002e+3 0 0\nf 1 2 3",
  } do
    it("may have " .. name, function() assert.equal(2, assert(decode(text)):info().area) end)
  end

  for message, text in pairs {
    ["line 2: a vertex needs 3 coordinates, but has 2"] = "v 0 0 0\nv 1 2\n",
    ["line 1: 'nan' is not a finite number"] = "v nan 0 0",
    ["line 1: '-1.#IND' is not a finite number"] = "v 0 0 -1.#IND",
    ["line 1: '1.5m' is not a finite number"] = "v 1.5m 0 0",
    ["line 1: a coordinate is not a finite number within 1e15"] = "v 1e999 0 0",
    ["line 1: '1,' is not a number: put spaces"] = "v 1, 2, 3",
    ["line 1: '1,234.5' is not a number"] = "v 1,234.5 0 0",
    ["line 1: 'v;1;2;3' needs spaces"] = "v;1;2;3",
    ["decimal point on line 1 but a comma on line 2"] = "v 0.5 0 0\nv 1,500 0 0",
    ["line 4: '0' names no vertex"] = TRIANGLE .. "f 0 1 2",
    ["line 4: '-4' counts back past"] = TRIANGLE .. "f -4 1 2",
    ["line 4: '1.5' is not a vertex's number"] = TRIANGLE .. "f 1.5 2 3",
    ["line 4: '99999999999' is too large"] = TRIANGLE .. "f 1 2 99999999999",
    ["line 6: a face names vertex 4, but the file has 3"] = TRIANGLE .. "f 1 \\\n2 3\nf 1 2 4\n",
    ["line 4: a face needs 3 corners"] = TRIANGLE .. "f 1 2",
    ["no faces, only vertices or lines"] = TRIANGLE .. "l 1 2",
    ["no mesh found"] = "hello",
    ["the file is empty"] = " \n",
  } do
    it("is refused with: " .. message, function() refused(message, text) end)
  end

  it("gives one object or group for 'node'", function()
    local text = TRIANGLE .. "v 4 0 4\no First_Floor\nf 1 2 3\no roof\ng left side\nf 2 4 3\n"
    assert.equal(2, decode(text, { node = "First Floor" }):info().area)
    for _, name in ipairs { "roof", "left side", "side" } do
      assert.equal(6, decode(text, { node = name }):info().area)
    end
    refused('no object is called "cellar"; the file has "First_Floor", "roof"', text, { node = "cellar" })
  end)
end)

describe("loading", function()
  local ell = support.read "ell.obj"
  local upright = ell:gsub("v (%S+) (%S+) (%S+)", "v %1 %3 %2")

  it("takes 'scale' and 'inset'", function()
    local info = decode(ell, { scale = 10, inset = 2 }):info()
    assert.same({ 700, 2, 5 }, { info.area, info.inset, info.max[2] })
    refused("at this 'scale'", ell, { scale = 1e15 })
  end)

  it("takes 'weld'", function()
    local text = TRIANGLE .. "v 0.01 0 2\nv 2 0 2\nv 2.01 0 0\nf 1 2 3\nf 4 5 6"
    assert.same({ 2, 1 }, { decode(text):info().groups, decode(text, { weld = 0.05 }):info().groups })
  end)

  it("asks for the other 'up' where the mesh stands on edge", function()
    refused('pass up = "z"', upright)
    refused('pass up = "y"', ell, { up = "z" })
    assert.same({ 3.5, 3, 0.5 }, { decode(upright, { up = "z" }):nearest(3.5, 3, 0) })
  end)

  it("drops the up axis for 'dimensions = 2', and reads vectors to match", function()
    assert.is_true(decode(ell, { dimensions = 2 }):contains { x = 3.5, y = 99, z = 3 })
    assert.is_true(decode(upright, { dimensions = 2, up = "z" }):contains { x = 3.5, y = 3, z = 99 })
  end)

  it("points a level's geometry to bake, unless forced", function()
    local room = TRIANGLE .. "v 0 2 0\nf 1 2 3\nf 1 4 2\nf 1 3 4"
    refused("67% of it is walls. Make a zone from it with prowl.zone.bake", room)
    assert.equal(2, decode(room, { force = true }):info().area)
  end)

  for name, bytes in pairs {
    FBX = "Kaydara FBX Binary  \0\26\0",
    Blender = "BLENDER-v300\0",
    PLY = "ply\r\nformat ascii 1.0",
    STL = "solid cube\n",
    XML = '\239\187\191<?xml version="1.0"?>',
    gzip = "\31\139\8\0",
    ["Git LFS"] = "version https://git-lfs.github.com/spec/v1\n",
    ["prowl.grid.load"] = "type octile\nheight 1\n",
    from_tiled = '{"tilewidth":16,"layers":[]}',
    from_ldtk = '{"jsonVersion":"1.5.3"}',
    ["binary data"] = "\1\2\3\0\0\0\4",
    ["text to save as UTF-8"] = "\255\254\0\0v\0\0\0",
  } do
    it("names " .. name, function() refused(name, bytes) end)
  end

  it("puts the file's name in its messages", function()
    assert.same({ nil, "no/such.obj: No such file or directory" }, { prowl.zone.load "no/such.obj" })
    assert.matches("^LICENSE: no mesh found", select(2, prowl.zone.load "LICENSE"))
  end)

  it("raises for misuse, even where the file is missing", function()
    raises("prowl.zone.load: 'path' must be", function() prowl.zone.load(7) end)
    raises("prowl.zone.load: unknown option 'sacle'", function() prowl.zone.load("no/such.obj", { sacle = 2 }) end)
    raises("prowl.zone.load: 'options' must be", function() prowl.zone.load("data/keep.obj", "z") end)
    raises("prowl.zone.load: surplus", function() prowl.zone.load("data/keep.obj", nil, 1) end)
    raises("prowl.zone.decode: 'bytes' must be", function() decode {} end)
    raises("prowl.zone.decode: 'scale' must be", function() decode(ell, { scale = 0 }) end)
  end)

  it("gives the keep, with its two storeys", function()
    local keep = assert(prowl.zone.load "data/keep.obj")
    assert.equal(1, keep:info().groups)
    for _, point in ipairs { { 2, 0, 2 }, { 30, 0, 8 }, { 12, 0, 20 }, { 40, 3, 25 }, { 28, 0, 24 }, { 28, 3, 24 } } do
      assert.same(point, { keep:nearest(point) })
    end
  end)
end)
