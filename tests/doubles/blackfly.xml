<?xml version="1.0" encoding="utf-8"?>
<!--
  A camera with a Blackfly's nodes, as a killed program left it: still running, on a user set of its own.
  It is written for these tests from FLIR's public reference, and the addresses are those of Aravis's fake device.

  Aravis leaves it to the firmware to refuse a locked node, and the fake device has none. So a "Gate" stands in for it:
  while the lock is on, a write goes to a formula, which fails.
-->
<RegisterDescription ModelName="Described" VendorName="ConcreteRig" StandardNameSpace="None"
    SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0"
    MajorVersion="1" MinorVersion="0" SubMinorVersion="0" xmlns="http://www.genicam.org/GenApi/Version_1_1">
  <Port Name="Device"/>
  <Integer Name="No"><Value>0</Value></Integer>

  <Category Name="Root">
    <pFeature>DeviceVendorName</pFeature> <pFeature>DeviceModelName</pFeature> <pFeature>UserSetControl</pFeature>
    <pFeature>ImageFormatControl</pFeature> <pFeature>AcquisitionControl</pFeature> <pFeature>AnalogControl</pFeature>
    <pFeature>ChunkDataControl</pFeature>
  </Category>
  <String Name="DeviceVendorName"><Value>FLIR</Value></String>
  <String Name="DeviceModelName"><Value>Described Blackfly</Value></String>

  <Category Name="UserSetControl">
    <pFeature>UserSetSelector</pFeature> <pFeature>UserSetLoad</pFeature>
  </Category>
  <Enumeration Name="UserSetSelector">
    <EnumEntry Name="Default"><Value>0</Value></EnumEntry>
    <EnumEntry Name="UserSet0"><Value>1</Value></EnumEntry>
    <pValue>SelectedSet</pValue>
  </Enumeration>
  <Integer Name="SelectedSet"><Value>1</Value></Integer>
  <Command Name="UserSetLoad">
    <pIsLocked>Running</pIsLocked><pValue>LoadedSetGate</pValue><pCommandValue>SelectedSet</pCommandValue>
  </Command>
  <Integer Name="LoadedSetGate">
    <pIndex>Running</pIndex><pValueIndexed Index="0">LoadedSetHeld</pValueIndexed><pValueDefault>LoadedSetDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="LoadedSetDenied"><pVariable Name="V">LoadedSetHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <Integer Name="LoadedSetHeld"><Value>1</Value></Integer>

  <Category Name="ImageFormatControl">
    <pFeature>PixelFormat</pFeature> <pFeature>AdcBitDepth</pFeature> <pFeature>Width</pFeature>
    <pFeature>Height</pFeature> <pFeature>OffsetX</pFeature> <pFeature>OffsetY</pFeature>
    <pFeature>BinningVertical</pFeature> <pFeature>BinningHorizontal</pFeature> <pFeature>ReverseX</pFeature>
    <pFeature>ReverseY</pFeature> <pFeature>PayloadSize</pFeature>
  </Category>
  <!-- The fake device draws no 16-bit mosaic, so BayerRG16 has the code of Mono16. -->
  <Enumeration Name="PixelFormat"><pIsLocked>Running</pIsLocked>
    <EnumEntry Name="Mono8"><Value>0x01080001</Value></EnumEntry>
    <EnumEntry Name="BayerRG8"><Value>0x01080009</Value></EnumEntry>
    <EnumEntry Name="BayerRG16"><Value>0x01100007</Value></EnumEntry>
    <pValue>PixelFormatGate</pValue>
  </Enumeration>
  <Integer Name="PixelFormatGate">
    <pIndex>Running</pIndex><pValueIndexed Index="0">PixelFormatHeld</pValueIndexed><pValueDefault>PixelFormatDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="PixelFormatDenied"><pVariable Name="V">PixelFormatHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <!-- A stale maximum, as on a FLIR camera: the code of Mono8. -->
  <Integer Name="PixelFormatHeld"><pValue>PixelFormatRegister</pValue><Max>0x01080001</Max></Integer>
  <IntReg Name="PixelFormatRegister">
    <Address>0x128</Address><Length>4</Length><AccessMode>RW</AccessMode><pPort>Device</pPort>
    <Sign>Unsigned</Sign><Endianess>BigEndian</Endianess>
  </IntReg>
  <!-- Read-only, and not what we ask for. -->
  <Enumeration Name="AdcBitDepth"><ImposedAccessMode>RO</ImposedAccessMode>
    <EnumEntry Name="Bit10"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Bit12"><Value>1</Value></EnumEntry>
    <pValue>AdcBitDepthDenied</pValue>
  </Enumeration>
  <IntSwissKnife Name="AdcBitDepthDenied"><pVariable Name="V">No</pVariable><Formula>V</Formula></IntSwissKnife>
  <Integer Name="Width"><pIsLocked>Running</pIsLocked><pValue>WidthGate</pValue><Min>8</Min><Max>2048</Max></Integer>
  <Integer Name="WidthGate">
    <pIndex>Running</pIndex><pValueIndexed Index="0">WidthHeld</pValueIndexed><pValueDefault>WidthDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="WidthDenied"><pVariable Name="V">WidthHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <IntReg Name="WidthHeld">
    <Address>0x100</Address><Length>4</Length><AccessMode>RW</AccessMode><pPort>Device</pPort>
    <Sign>Unsigned</Sign><Endianess>BigEndian</Endianess>
  </IntReg>
  <Integer Name="Height"><pIsLocked>Running</pIsLocked><pValue>HeightGate</pValue><Min>6</Min><Max>2048</Max></Integer>
  <Integer Name="HeightGate">
    <pIndex>Running</pIndex><pValueIndexed Index="0">HeightHeld</pValueIndexed><pValueDefault>HeightDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="HeightDenied"><pVariable Name="V">HeightHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <IntReg Name="HeightHeld">
    <Address>0x104</Address><Length>4</Length><AccessMode>RW</AccessMode><pPort>Device</pPort>
    <Sign>Unsigned</Sign><Endianess>BigEndian</Endianess>
  </IntReg>
  <Integer Name="OffsetX"><Value>0</Value><Min>0</Min><Max>2040</Max></Integer>
  <Integer Name="OffsetY"><Value>0</Value><Min>0</Min><Max>2040</Max></Integer>
  <Integer Name="BinningVertical"><Value>2</Value><Min>1</Min><Max>4</Max></Integer>
  <!-- Read-only, and right once the other is. -->
  <IntSwissKnife Name="BinningHorizontal"><pVariable Name="V">BinningVertical</pVariable><Formula>V</Formula></IntSwissKnife>
  <Boolean Name="ReverseX"><pValue>ReverseXHeld</pValue></Boolean>
  <Integer Name="ReverseXHeld"><Value>1</Value></Integer>
  <Boolean Name="ReverseY"><pValue>ReverseYHeld</pValue></Boolean>
  <Integer Name="ReverseYHeld"><Value>0</Value></Integer>
  <IntSwissKnife Name="PayloadSize">
    <pVariable Name="W">Width</pVariable><pVariable Name="H">Height</pVariable>
    <pVariable Name="FORMAT">PixelFormatRegister</pVariable>
    <Formula>W * H * ((FORMAT &gt;&gt; 16) &amp; 0xFF) / 8</Formula>
  </IntSwissKnife>

  <Category Name="AcquisitionControl">
    <pFeature>AcquisitionMode</pFeature> <pFeature>AcquisitionStart</pFeature> <pFeature>AcquisitionStop</pFeature>
    <pFeature>AcquisitionFrameRateEnable</pFeature> <pFeature>ExposureMode</pFeature> <pFeature>ExposureAuto</pFeature>
    <pFeature>ExposureTime</pFeature> <pFeature>SensorShutterMode</pFeature> <pFeature>TriggerSelector</pFeature>
    <pFeature>TriggerMode</pFeature> <pFeature>TriggerSource</pFeature> <pFeature>TriggerSoftware</pFeature>
  </Category>
  <Integer Name="Running"><Value>1</Value></Integer>
  <Enumeration Name="AcquisitionMode">
    <EnumEntry Name="Continuous"><Value>0</Value></EnumEntry>
    <EnumEntry Name="SingleFrame"><Value>1</Value></EnumEntry>
    <Value>1</Value>
  </Enumeration>
  <Command Name="AcquisitionStart"><pValue>Running</pValue><CommandValue>1</CommandValue></Command>
  <Command Name="AcquisitionStop"><pValue>Running</pValue><CommandValue>0</CommandValue></Command>
  <Boolean Name="AcquisitionFrameRateEnable"><pIsLocked>Armed</pIsLocked><pValue>FrameRateGate</pValue></Boolean>
  <Integer Name="FrameRateGate">
    <pIndex>Armed</pIndex><pValueIndexed Index="0">FrameRateHeld</pValueIndexed><pValueDefault>FrameRateDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="FrameRateDenied"><pVariable Name="V">FrameRateHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <Integer Name="FrameRateHeld"><Value>1</Value></Integer>
  <Enumeration Name="ExposureMode"><ImposedAccessMode>RO</ImposedAccessMode>
    <EnumEntry Name="Timed"><Value>0</Value></EnumEntry>
    <pValue>ExposureModeDenied</pValue>
  </Enumeration>
  <IntSwissKnife Name="ExposureModeDenied"><pVariable Name="V">No</pVariable><Formula>V</Formula></IntSwissKnife>
  <Enumeration Name="ExposureAuto">
    <EnumEntry Name="Off"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Once"><Value>1</Value></EnumEntry>
    <EnumEntry Name="Continuous"><Value>2</Value></EnumEntry>
    <pValue>ExposureAutoHeld</pValue>
  </Enumeration>
  <Integer Name="ExposureAutoHeld"><Value>2</Value></Integer>
  <Float Name="ExposureTime">
    <pIsLocked>ExposureAutoHeld</pIsLocked><pValue>ExposureGate</pValue><Min>67</Min><Max>30000000</Max>
  </Float>
  <Integer Name="ExposureGate">
    <pIndex>ExposureAutoHeld</pIndex><pValueIndexed Index="0">ExposureHeld</pValueIndexed><pValueDefault>ExposureDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="ExposureDenied"><pVariable Name="V">ExposureHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <IntReg Name="ExposureHeld">
    <Address>0x120</Address><Length>4</Length><AccessMode>RW</AccessMode><pPort>Device</pPort>
    <Sign>Unsigned</Sign><Endianess>BigEndian</Endianess>
  </IntReg>
  <!-- Not implemented, which Aravis still calls available. -->
  <Enumeration Name="SensorShutterMode"><pIsImplemented>No</pIsImplemented>
    <EnumEntry Name="Rolling"><Value>1</Value></EnumEntry>
    <pValue>SensorShutterModeDenied</pValue>
  </Enumeration>
  <IntSwissKnife Name="SensorShutterModeDenied"><pVariable Name="V">No</pVariable><Formula>V</Formula></IntSwissKnife>
  <Enumeration Name="TriggerSelector">
    <EnumEntry Name="FrameStart"><Value>0</Value></EnumEntry>
    <EnumEntry Name="AcquisitionStart"><Value>1</Value></EnumEntry>
    <Value>0</Value>
  </Enumeration>
  <Enumeration Name="TriggerMode">
    <EnumEntry Name="Off"><Value>0</Value></EnumEntry>
    <EnumEntry Name="On"><Value>1</Value></EnumEntry>
    <pValue>Armed</pValue>
  </Enumeration>
  <Integer Name="Armed"><Value>1</Value></Integer>
  <Enumeration Name="TriggerSource"><pIsLocked>Armed</pIsLocked>
    <EnumEntry Name="Software"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Line0"><Value>1</Value></EnumEntry>
    <pValue>TriggerSourceGate</pValue>
  </Enumeration>
  <Integer Name="TriggerSourceGate">
    <pIndex>Armed</pIndex><pValueIndexed Index="0">TriggerSourceHeld</pValueIndexed><pValueDefault>TriggerSourceDenied</pValueDefault>
  </Integer>
  <IntSwissKnife Name="TriggerSourceDenied"><pVariable Name="V">TriggerSourceHeld</pVariable><Formula>V</Formula></IntSwissKnife>
  <Integer Name="TriggerSourceHeld"><Value>1</Value></Integer>
  <Command Name="TriggerSoftware"><pValue>Triggered</pValue><CommandValue>1</CommandValue></Command>
  <Integer Name="Triggered"><Value>0</Value></Integer>

  <Category Name="AnalogControl">
    <pFeature>GainAuto</pFeature> <pFeature>Gain</pFeature> <pFeature>BlackLevel</pFeature>
    <pFeature>GammaEnable</pFeature> <pFeature>LUTEnable</pFeature> <pFeature>BalanceWhiteAuto</pFeature>
    <pFeature>BalanceRatioSelector</pFeature> <pFeature>BalanceRatio</pFeature>
  </Category>
  <Enumeration Name="GainAuto">
    <EnumEntry Name="Off"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Once"><Value>1</Value></EnumEntry>
    <EnumEntry Name="Continuous"><Value>2</Value></EnumEntry>
    <pValue>GainAutoHeld</pValue>
  </Enumeration>
  <Integer Name="GainAutoHeld"><Value>2</Value></Integer>
  <!-- While it is locked, it drops a write without a word. It has steps of 0.3 dB. -->
  <Float Name="Gain"><pIsLocked>GainAutoHeld</pIsLocked><pValue>GainInSteps</pValue><Min>0</Min><Max>27</Max></Float>
  <Converter Name="GainInSteps">
    <pVariable Name="AUTO">GainAutoHeld</pVariable><pVariable Name="OLD">GainHeld</pVariable>
    <FormulaTo>AUTO ? OLD : ROUND(FROM / 0.3)</FormulaTo><FormulaFrom>TO * 0.3</FormulaFrom><pValue>GainHeld</pValue>
  </Converter>
  <Integer Name="GainHeld"><Value>30</Value></Integer>
  <SwissKnife Name="BlackLevel"><pVariable Name="SET">LoadedSetHeld</pVariable><Formula>5 * SET</Formula></SwissKnife>
  <Boolean Name="GammaEnable"><pValue>GammaEnableHeld</pValue></Boolean>
  <Integer Name="GammaEnableHeld"><Value>1</Value></Integer>
  <Boolean Name="LUTEnable"><pIsImplemented>No</pIsImplemented><pValue>LUTEnableDenied</pValue></Boolean>
  <IntSwissKnife Name="LUTEnableDenied"><pVariable Name="V">BinningVertical</pVariable><Formula>V</Formula></IntSwissKnife>
  <Enumeration Name="BalanceWhiteAuto">
    <EnumEntry Name="Off"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Once"><Value>1</Value></EnumEntry>
    <EnumEntry Name="Continuous"><Value>2</Value></EnumEntry>
    <Value>2</Value>
  </Enumeration>
  <Enumeration Name="BalanceRatioSelector">
    <EnumEntry Name="Red"><Value>0</Value></EnumEntry>
    <EnumEntry Name="Blue"><Value>1</Value></EnumEntry>
    <Value>0</Value>
  </Enumeration>
  <Float Name="BalanceRatio"><Value>1.7</Value><Min>0.25</Min><Max>4</Max></Float>

  <Category Name="ChunkDataControl">
    <pFeature>ChunkModeActive</pFeature> <pFeature>ChunkSelector</pFeature> <pFeature>ChunkEnable</pFeature>
    <pFeature>ChunkExposureTime</pFeature>
  </Category>
  <!-- The fake device sends no chunks, whatever these say. -->
  <Boolean Name="ChunkModeActive"><pValue>ChunkModeActiveHeld</pValue></Boolean>
  <Integer Name="ChunkModeActiveHeld"><Value>0</Value></Integer>
  <Enumeration Name="ChunkSelector"><pIsAvailable>ChunkModeActiveHeld</pIsAvailable>
    <EnumEntry Name="FrameID"><Value>0</Value></EnumEntry>
    <EnumEntry Name="ExposureTime"><Value>1</Value></EnumEntry>
    <Value>0</Value>
  </Enumeration>
  <Boolean Name="ChunkEnable"><pIsAvailable>ChunkModeActiveHeld</pIsAvailable><pValue>ChunkEnableHeld</pValue></Boolean>
  <Integer Name="ChunkEnableHeld"><Value>0</Value></Integer>
  <FloatReg Name="ChunkExposureTime">
    <Address>0</Address><Length>8</Length><AccessMode>RO</AccessMode><pPort>ExposureChunk</pPort>
    <Endianess>LittleEndian</Endianess>
  </FloatReg>
  <Port Name="ExposureChunk"><ChunkID>1</ChunkID></Port>
</RegisterDescription>
