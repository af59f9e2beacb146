<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="tiles" tilewidth="48" tileheight="48" tilecount="24" columns="8">
 <image source="tiles.png" width="384" height="144"/>
 <tile id="10">
  <objectgroup draworder="index">
   <object id="1" x="2" y="2" width="44" height="44">
    <ellipse/>
   </object>
  </objectgroup>
 </tile>
 <tile id="14">
  <objectgroup draworder="index">
   <object id="1" x="2" y="2" width="44" height="44">
    <ellipse/>
   </object>
  </objectgroup>
 </tile>
</tileset>
