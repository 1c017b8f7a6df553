#pragma once

// Small traces in the text formats of other tools, written by hand.
namespace overlapse::test {

inline constexpr const char* kKineto =
    R"json({"deviceProperties": [{"id": 3, "name": "A GPU", "numSms": 80}], "traceEvents": [
  {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 1, "tid": 2, "ts": 1700000000000000, "dur": 5},
  {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 2, "ts": 1700000000000001, "dur": 1, "args": {"correlation": 4}},
  {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 0, "ts": 1700000000000010.001, "dur": 2.002,
   "args": {"device": 3, "stream": 7, "correlation": 4, "grid": [2, 3, 4], "block": [32, 1, 1]}},
  {"ph": "X", "cat": "Kernel", "name": "ncclDevKernel_AllReduce(x)", "ts": 1700000000000012, "dur": 1, "args": {"device": 3, "stream": 20}},
  {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH (Device -> Pageable)", "ts": 1700000000000020, "dur": 0, "args": {"device": 3, "stream": 7, "bytes": 4}},
  {"ph": "X", "cat": "gpu_user_annotation", "name": "no work", "ts": 1700000000000010, "dur": 90, "args": {"device": 3, "stream": 7}},
  {"ph": "X", "cat": "cuda_sync", "name": "Stream Sync", "ts": 1700000000000010, "dur": 90, "args": {"device": 3, "stream": 7}}]})json";

inline constexpr const char* kNvprofCsv = R"csv(it said "hello
==31== Profiling result:
"Start","Duration","Grid X","Size","SrcMemType","Device","Context","Stream","Name"
ms,us,,KB,,,,,
1.500000,250.000000,,2.000000,"Pinned","A GPU (1)","1","13","[CUDA memcpy HtoD]"
1.600000,500.500000,4,,,"A GPU (1)","1","14","sum(long*, int) [12]"
)csv";

inline constexpr const char* kNsysCsv =
    R"csv(Start (ns),Duration (ns),CorrId,GrdX,Bytes (MB),SrcMemKd,Device,Ctx,Strm,Name
1500000,250000,11,None,0.002,Pinned,A GPU (1),1,13,[CUDA memcpy Host-to-Device]
1600000,500500,12,4,None,None,A GPU (1),1,14,"sum(long*, int)"
)csv";

inline constexpr const char* kOwnCsv =
    R"csv(start_ns,duration_ns,process,device,context,stream,stream_name,kind,name,grid_x,bytes,direction,source_memory,queue,correlation,call_start_ns,call_duration_ns
100,50,9,0,1,7,upload,copy,Memcpy HtoD (pinned),,64,HtoD,pinned,1,1,10,5
120,90,9,0,1,13,,kernel,'=sum,4,,,,2,2,20,5
)csv";

inline constexpr const char* kXla = R"json({"displayTimeUnit": "ns", "traceEvents": [
  {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/device:GPU:1"}},
  {"ph": "M", "pid": 1, "tid": 13, "name": "thread_name", "args": {"name": "Stream #13(Compute)"}},
  {"ph": "M", "pid": 1, "tid": 14, "name": "thread_name", "args": {"name": "Stream #14(MemcpyH2D)"}},
  {"ph": "M", "pid": 1, "tid": 99, "name": "thread_name", "args": {"name": "XLA Ops"}},
  {"ph": "M", "pid": 701, "name": "process_name", "args": {"name": "/host:CPU"}},
  {"ph": "X", "pid": 701, "tid": 5, "ts": 1, "dur": 9, "name": "train", "args": {"step_num": "0"}},
  {"ph": "X", "pid": 701, "tid": 5, "ts": 2, "dur": 1, "name": "fusion", "args": {"correlation_id": "2"}},
  {"ph": "X", "pid": 1, "tid": 13, "ts": 10, "dur": 4, "name": "fusion",
   "args": {"correlation_id": "2", "context_id": "$$1", "kernel_details": "regs:32 static_shared:0 grid:64,2,1 block:128,1,1"}},
  {"ph": "X", "pid": 1, "tid": 99, "ts": 10, "dur": 4, "name": "fusion", "args": {"correlation_id": "2"}},
  {"ph": "X", "pid": 1, "tid": 14, "ts": 13, "dur": 2, "name": "MemcpyH2D",
   "args": {"correlation_id": "3", "context_id": "$$1", "memcpy_details": "kind_src:pinned kind_dst:device size:256"}}]})json";

inline constexpr const char* kAmd =
    R"json({"deviceProperties": [{"id": 2, "name": "", "numSms": 104}], "traceEvents": [
  {"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 1, "tid": 1, "ts": 10, "dur": 1, "args": {"correlation": 1}},
  {"ph": "X", "cat": "kernel", "name": "a", "ts": 12, "dur": 100, "args": {"device": 2, "stream": 1, "correlation": 1}},
  {"ph": "X", "cat": "cuda_runtime", "name": "hipDeviceSynchronize", "pid": 1, "tid": 1, "ts": 12, "dur": 101, "args": {"correlation": 2}},
  {"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 1, "tid": 1, "ts": 114, "dur": 1, "args": {"correlation": 3}},
  {"ph": "X", "cat": "kernel", "name": "b", "ts": 116, "dur": 100, "args": {"device": 2, "stream": 2, "correlation": 3}}]})json";

}  // namespace overlapse::test
