#pragma once

namespace overlapse::test {

// Process 5 has the global id 83886080, and its thread 6 has 83886086. Process 7 reuses its correlation ids.
inline constexpr const char* kNsys = R"(
  CREATE TABLE StringIds(id, value);
  INSERT INTO StringIds VALUES (1, 'void ns::step<(int)4>(float *)'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaStreamWaitEvent_v3020'),
    (4, 'epoch'), (5, '/home/someone/secret'), (6, 'cudaEventRecord_v3020');
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(demangledName, [end], start, globalPid, deviceId, contextId, streamId, correlationId, gridX, blockX,
    gridY DEFAULT 1, gridZ DEFAULT 1, blockY DEFAULT 1, blockZ DEFAULT 1, registersPerThread DEFAULT 1, staticSharedMemory DEFAULT 1, dynamicSharedMemory DEFAULT 1);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(demangledName, [end], start, globalPid, deviceId, contextId, streamId, correlationId, gridX, blockX)
    VALUES (1, 300, 100, 83886080, 0, 1, 13, 10, 8, 64), (1, 450, 250, 83886080, 0, 1, 14, 13, 8, 64),
    (1, 900, 800, 117440512, 1, 1, 7, 10, 1, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, [end], globalPid, deviceId, contextId, streamId, bytes, copyKind, srcKind, dstKind, correlationId);
  INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (400, 500, 83886080, 0, 1, 13, 4096, 1, 0, 2, 14), (120, 130, 83886080, 0, 0, 0, 65536, 11, 4, 4, NULL);
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, [end], globalTid, nameId, correlationId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (-20, 5, 83886086, 2, 10), (6, 7, 83886086, 6, 11), (8, 9, 83886086, 3, 12), (40, 50, 83886086, 2, 13),
    (20, 30, 117440519, 2, 10);
  CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(globalPid, deviceId, contextId, streamId, correlationId, eventId);
  INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (83886080, 0, 1, 13, 11, 1);
  CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(globalPid, deviceId, contextId, streamId, correlationId, eventId, syncType);
  INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (83886080, 0, 1, 14, 12, 1, 4);
  CREATE TABLE NVTX_EVENTS(start, [end], globalTid, eventType, text, textId);
  INSERT INTO NVTX_EVENTS VALUES (10, 60, 83886086, 59, NULL, 4), (10, NULL, 83886086, 59, 'never closed', NULL);
  CREATE TABLE TARGET_INFO_CUDA_STREAM(processId, contextId, streamId, flag, priority);
  INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (5, 1, 13, 2, -1), (7, 1, 7, 3, 0);
  CREATE TABLE TARGET_INFO_GPU(id, name, smCount);
  INSERT INTO TARGET_INFO_GPU VALUES (3, 'Second', 20), (4, 'First', 10), (5, 'Unused', 30);
  CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId);
  INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (4, 0), (3, 1);
  CREATE TABLE TARGET_INFO_SYSTEM_ENV(name, value);
  INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('SoftwarePlatform', 'L4X'), ('SoftwareReleaseVersion', '5.15-microsoft-standard'), ('NvDriverVersion', '5156501');
  CREATE TABLE META_DATA_CAPTURE(name, value);
  INSERT INTO META_DATA_CAPTURE VALUES ('P:ENVIRONMENT_VARIABLE', 'CUDA_LAUNCH_BLOCKING="1"'), ('P:ENVIRONMENT_VARIABLE', 'USER=someone'))";

}  // namespace overlapse::test
