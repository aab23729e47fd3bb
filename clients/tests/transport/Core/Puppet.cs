using System;
using System.IO;
using Gamewire.Transport;

namespace Gamewire.Tests
{
    /// <summary>
    /// A client with no socket or clock, which clients/interop drives through its standard streams so that it can meet
    /// a Go server in virtual time. Commands and reports are a letter and then 64-bit numbers and sized bytes.
    /// </summary>
    internal sealed class Puppet
    {
        private readonly BinaryReader input = new BinaryReader(new BufferedStream(Console.OpenStandardInput(), 1 << 16));
        private readonly BinaryWriter output = new BinaryWriter(new BufferedStream(Console.OpenStandardOutput(), 1 << 16));
        private VirtualConnection connection = null!;
        private long now;

        private Session Session => connection.Session;

        public static void Run()
        {
            var puppet = new Puppet();
            for (int command; (command = puppet.input.BaseStream.ReadByte()) >= 0;) puppet.Obey((char)command);
        }

        private void Obey(char command)
        {
            now = input.ReadInt64();
            switch (command)
            {
                case 'C': Connect(); break;
                case 'R': connection.Receive(ReadBytes(), now); break;
                case 'S': Check.True(Session.Send(ReadInt(), ReadBytes(), null, now) is SendResult.Queued or SendResult.Closed, "a message is taken"); break;
                case 'F': Session.Flush(); break;
                case 'T': Turn(); break;
                default: throw new InvalidDataException($"unknown command {command}");
            }
        }

        private void Connect()
        {
            var options = new ConnectOptions { ServerKey = System.Text.Encoding.ASCII.GetString(ReadBytes()), Token = ReadBytes() };
            var channels = new ChannelConfig[ReadInt()];
            for (int i = 0; i < channels.Length; i++) channels[i] = new ChannelConfig((ChannelMode)ReadInt()) { Urgent = ReadInt() != 0, Bulk = ReadInt() != 0 };
            connection = new VirtualConnection(new ConnectionConfig { Channels = channels }, options, datagram => Report('D', datagram));
        }

        private void Turn()
        {
            connection.Turn(now);
            foreach (ConnectionEvent e in Session.Poll())
            {
                if (e.Kind == EventKind.Connected) Report('C', default);
                if (e.Kind == EventKind.Message) Report('M', e.Data, e.Channel);
                if (e.Kind == EventKind.Closed) Report('E', System.Text.Encoding.UTF8.GetBytes(e.Reason!.ToString()));
            }
            ConnectionStats stats = Session.Stats(now);
            Report('.', default, connection.Deadline(now), stats.MaxDatagram, stats.Queued, stats.PacketsLost);
            output.Flush();
        }

        private int ReadInt() => (int)input.ReadInt64();

        private byte[] ReadBytes() => input.ReadBytes(ReadInt());

        private void Report(char kind, ArraySegment<byte> bytes, params long[] numbers)
        {
            output.Write((byte)kind);
            output.Write((long)bytes.Count);
            if (bytes.Count > 0) output.Write(bytes.Array!, bytes.Offset, bytes.Count);
            foreach (long number in numbers) output.Write(number);
        }
    }
}
