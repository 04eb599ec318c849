// Translates a compute program, with no header, for Ryujinx's renderer: Translate CODE OUT.spv
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Heaviside;
using static Heaviside.Native;

static unsafe class Translate
{
    struct Code
    {
        public byte* Bytes;
        public uint Length;
    }

    [UnmanagedCallersOnly(CallConvs = new[] { typeof(CallConvCdecl) })]
    static byte* ReadCode(void* user, uint part, uint offset, nuint* length)
    {
        Code* code = (Code*)user;
        *length = offset < code->Length ? code->Length - offset : 0;
        return *length == 0 ? null : code->Bytes + offset;
    }

    static void Check(HeavisideStatus status)
    {
        if (status != HeavisideStatus.HEAVISIDE_STATUS_OK)
            throw new InvalidOperationException(Marshal.PtrToStringUTF8((IntPtr)heaviside_last_error()));
    }

    static void Main(string[] arguments)
    {
        var profile = new HeavisideProfile { size = (nuint)sizeof(HeavisideProfile) };
        var options = new HeavisideOptions { size = (nuint)sizeof(HeavisideOptions) };
        var guest = new HeavisideEnvironment { size = (nuint)sizeof(HeavisideEnvironment) };
        Check(heaviside_profile_desktop(&profile));
        Check(heaviside_options_ryujinx(&options));
        Check(heaviside_environment_init(&guest));
        HeavisideTranslator* translator;
        Check(heaviside_translator_new(&profile, &options, &translator));

        HeavisideShader* shader;
        byte[] program = File.ReadAllBytes(arguments[0]);
        fixed (byte* bytes = program)
        {
            var code = new Code { Bytes = bytes, Length = (uint)program.Length };
            guest.user = &code;
            guest.code = &ReadCode;
            guest.workgroup_size[0] = 64;
            Check(heaviside_translate(translator, HEAVISIDE_STAGE_COMPUTE, &guest, &shader));
        }

        var reflection = new HeavisideReflection { size = (nuint)sizeof(HeavisideReflection) };
        Check(heaviside_shader_reflection(shader, &reflection));
        for (uint index = 0; index < reflection.constant_buffer_count; index++)
        {
            var buffer = new HeavisideConstantBuffer { size = (nuint)sizeof(HeavisideConstantBuffer) };
            Check(heaviside_shader_constant_buffer(shader, index, &buffer));
            Console.WriteLine($"c[{buffer.index}]: set {buffer.binding.set}, binding {buffer.binding.binding}");
        }
        uint* words;
        nuint count;
        Check(heaviside_shader_spirv(shader, &words, &count));
        File.WriteAllBytes(arguments[1], new ReadOnlySpan<byte>(words, 4 * (int)count).ToArray());
        heaviside_shader_free(shader);
        heaviside_translator_free(translator);
    }
}
