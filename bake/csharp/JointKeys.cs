#nullable enable
using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    /// <summary>One track of the joints file, in lanes: the blocks of the first key, then those of the next.</summary>
    sealed class JointKeys
    {
        public readonly int Count;
        /// <summary>Offsets from the rig's pose, as axis times angle.</summary>
        public readonly VectorLanes[] Turns;
        /// <summary>From each key's rotation to the next one's, likewise.</summary>
        public readonly VectorLanes[] Arcs;
        /// <summary>Few joints move or grow, so each key has only the first Blocks, up to the last that does.</summary>
        public readonly (VectorLanes[] Offsets, int Blocks) Moves, Growths;

        public JointKeys(Rig rig, Skel joints, string track)
        {
            Count = joints.Frames(track);
            Moves = Trimmed(rig, joints, track, Rig.Translation);
            Growths = Trimmed(rig, joints, track, Rig.Scale);
            Turns = Read(rig, joints, track, Rig.Rotation, rig.Blocks);
            Arcs = new VectorLanes[Turns.Length];
            for (int at = 0; at < Turns.Length - rig.Blocks; at++)
                Arcs[at] = QuaternionLanes.FromRotationVector(Turns[at], -Vector<float>.One)
                    .Times(QuaternionLanes.FromRotationVector(Turns[at + rig.Blocks], Vector<float>.One))
                    .ToRotationVector();
        }

        (VectorLanes[], int) Trimmed(Rig rig, Skel joints, string track, int kind)
        {
            int blocks = 0;
            for (int key = 0; key < Count; key++)
            {
                ReadOnlySpan<Vector3> channels = joints.Points(track, key);
                for (int joint = blocks * Vector<float>.Count; joint < rig.Channels.Length; joint++)
                {
                    int channel = rig.Channels[joint][kind];
                    if (channel >= 0 && channels[channel] != Vector3.Zero) blocks = joint / Vector<float>.Count + 1;
                }
            }
            return (Read(rig, joints, track, kind, blocks), blocks);
        }

        VectorLanes[] Read(Rig rig, Skel joints, string track, int kind, int blocks)
        {
            var offsets = new VectorLanes[checked(Count * blocks)];
            for (int key = 0; key < Count; key++)
            {
                ReadOnlySpan<Vector3> channels = joints.Points(track, key);
                Span<float> floats = MemoryMarshal.Cast<VectorLanes, float>(offsets.AsSpan(key * blocks, blocks));
                for (int joint = 0; joint < Math.Min(rig.Channels.Length, blocks * Vector<float>.Count); joint++)
                {
                    int channel = rig.Channels[joint][kind], lane = Rig.Lane(joint, 3);
                    if (channel < 0) continue;
                    floats[lane] = channels[channel].X;
                    floats[lane + Vector<float>.Count] = channels[channel].Y;
                    floats[lane + 2 * Vector<float>.Count] = channels[channel].Z;
                }
            }
            return offsets;
        }
    }
}
